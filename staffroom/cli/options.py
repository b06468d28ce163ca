"""Arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

Files = Annotated[list[str], typer.Argument(metavar="FILE...", help="Files, or folders of them.")]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON object a line instead of a table.")]
Model = Annotated[Path | None, typer.Option(help="A model file to use instead of the shipped one.")]
Device = Annotated[str | None, typer.Option(help="cpu, cuda or mps. By default the fastest that is there.")]
StaffSpace = Annotated[
    float | None, typer.Option(help="Pixels from one staff line to the next. By default measured on each page.")
]

Out = Annotated[
    Path, typer.Option(dir_okay=False, help="The model file to write. An interrupted run resumes from beside it.")
]
Steps = Annotated[int, typer.Option(min=1, help="Training steps.")]
Minutes = Annotated[float | None, typer.Option(min=0.001, help="A time budget; the schedule shrinks to fit it.")]
Seed = Annotated[int, typer.Option(min=0, help="Seed of all chance.")]


def data_folder(description: str) -> typer.models.OptionInfo:
    option: typer.models.OptionInfo = typer.Option(exists=True, file_okay=False, help=description)
    return option
