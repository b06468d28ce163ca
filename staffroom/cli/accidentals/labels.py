"""`staffroom labels`: exchanging boxes with other tools."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from staffroom.cli import options
from staffroom.cli.output import page_progress, print_json, print_lines, print_rows
from staffroom.core.annotation.formats.known import EXPORT_FORMATS, IMPORT_TITLES

app = typer.Typer(help="Import and export labels.", no_args_is_help=True)


@app.command("import", help=f"Add {IMPORT_TITLES} labels with their images. One bad file stops all of it.")
def import_(
    paths: Annotated[list[Path], typer.Argument(metavar="PATH...", help="Label files, folders or zips.")],
    images: Annotated[Path | None, typer.Option(exists=True, help="A folder or zip of the images.")] = None,
    complete: Annotated[
        Literal["all", "accidentals"] | None, typer.Option(help="Say that the files miss no symbol of this kind.")
    ] = None,
    workspace: options.Workspace = None,
    as_json: options.Json = False,
) -> None:
    """Import label files into the workspace, and print what was added."""
    from dataclasses import asdict

    from staffroom.core.workspace.workspace import Workspace

    with page_progress("Importing") as show:
        opened = Workspace(workspace)
        kinds = opened.vocabulary.scopes[complete] if complete else ()
        report = opened.import_labels(*paths, images=images, complete=kinds, on_progress=show)
    if as_json:
        print_json(asdict(report))
    else:
        print_lines(report.summary())


@app.command()
def export(
    target: Annotated[Path, typer.Argument(metavar="DIR", help="A new or empty folder, or a new file.zip.")],
    format_name: Annotated[Literal[*EXPORT_FORMATS], typer.Option("--format")],  # type: ignore[valid-type]
    proposals: Annotated[bool, typer.Option("--proposals", help="Add the boxes that nobody has checked.")] = False,
    workspace: options.Workspace = None,
    as_json: options.Json = False,
) -> None:
    """Write the verified boxes with their images. Pages that are not complete go into subfolders of their own."""
    from staffroom.core.workspace.workspace import Workspace

    with page_progress("Writing") as show:
        sets = Workspace(workspace).export_labels(target, format_name, proposals=proposals, on_progress=show)
    rows = [{**vars(each), "folder": str(target / each.folder)} for each in sets]
    print_rows(rows, as_json)
