"""Arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from staffroom.core.runtime.settings import choose_device


def _apply_device(context: typer.Context, name: str | None) -> str | None:
    """Make --device hold for every network that the command loads, and for no longer than the command runs."""
    if name:
        choose_device(name)
        context.call_on_close(lambda: choose_device(None))
    return name


def _inherit_workspace(context: typer.Context, folder: Path | None) -> Path | None:
    """Let a --workspace that stands before the command count as the command's own."""
    return folder or context.find_root().params.get("workspace")


Files = Annotated[list[str], typer.Argument(metavar="FILE...", help="Files, or folders of them.")]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON object a line instead of a table.")]
Model = Annotated[Path | None, typer.Option(help="A model file to use instead of the shipped one.")]
Device = Annotated[
    str | None, typer.Option(help="cpu, cuda or mps. By default the fastest that is there.", callback=_apply_device)
]
Scheduler = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="A Dask scheduler, whose workers see the files at the same paths.")
]
Resume = Annotated[
    Path | None, typer.Option(dir_okay=False, help="A journal of the pages done. With the same file, a rerun goes on.")
]
StaffSpace = Annotated[
    float | None, typer.Option(help="Pixels from one staff line to the next. By default measured on each page.")
]
HasMusic = Annotated[bool, typer.Option("--has-music", help="Read every page as music, even one that seems empty.")]

Workspace = Annotated[
    Path | None,
    typer.Option(
        file_okay=False,
        callback=_inherit_workspace,
        help="The workspace folder. By default $STAFFROOM_WORKSPACE, or one in your data folder.",
    ),
]
# Scripts may pass --workspace to every command, also to those that store nothing.
IgnoredWorkspace = Annotated[Path | None, typer.Option(hidden=True)]

Out = Annotated[
    Path, typer.Option(dir_okay=False, help="The model file to write. An interrupted run resumes from beside it.")
]
Steps = Annotated[int, typer.Option(min=1, help="Training steps.")]
Minutes = Annotated[float | None, typer.Option(min=0.001, help="A time budget; the schedule shrinks to fit it.")]
Seed = Annotated[int, typer.Option(min=0, help="Seed of all chance.")]


def data_folder(description: str) -> typer.models.OptionInfo:
    """An option that names an existing folder of training or test data."""
    option: typer.models.OptionInfo = typer.Option(exists=True, file_okay=False, help=description)
    return option


def require_any(**folders: Path | None) -> None:
    """Refuse the command unless at least one of these data folders was given."""
    if not any(folders.values()):
        raise typer.BadParameter(f"give at least one of {', '.join('--' + name.replace('_', '-') for name in folders)}")


Muscima = Annotated[Path | None, data_folder("MUSCIMA++: the MuNG files of handwritten pages.")]
CvcMuscima = Annotated[Path | None, data_folder("CVC-MUSCIMA: the images of handwritten pages.")]
Folders = Annotated[Path | None, data_folder("A folder with a subfolder of pages per writer.")]
Method = Annotated[Literal["default", "hattori"], typer.Option(help="Hattori's network must be trained on the hands.")]
Kern = Annotated[Path | None, data_folder("Humdrum files to engrave as printed pages.")]
Fonts = Annotated[Path | None, data_folder("Text fonts for titles, words and fingerings. By default one plain font.")]
EngravedPages = Annotated[int, typer.Option(min=1, help="How many pages to engrave.")]
