"""`staffroom labels`: exchanging boxes with other tools."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from staffroom.cli import options
from staffroom.cli.output import complain, page_progress, print_json, print_lines, print_rows
from staffroom.core.annotation.formats.known import COMPLETE_SCOPES, EXPORT_FORMATS, IMPORT_TITLES

app = typer.Typer(help="Import and export labels.", no_args_is_help=True)


@app.command("import", help=f"Add {IMPORT_TITLES} labels with their images. One bad file stops all of it.")
def import_(
    paths: Annotated[list[Path], typer.Argument(metavar="PATH...", help="Label files, folders or zips.")],
    images: Annotated[Path | None, typer.Option(exists=True, help="A folder or zip of the images.")] = None,
    complete: Annotated[
        Literal[*COMPLETE_SCOPES] | None,  # type: ignore[valid-type]
        typer.Option(help="Say that the files miss no sign: of any class, of the accidentals, or of those they name."),
    ] = None,
    new_classes: Annotated[bool, typer.Option("--new-classes", help="Make classes of unknown names.")] = False,
    workspace: options.Workspace = None,
    as_json: options.Json = False,
) -> None:
    """Import label files into the workspace, and print what was added."""
    from dataclasses import asdict

    from staffroom.core.workspace.workspace import Workspace

    with page_progress("Importing") as show:
        report = Workspace(workspace).import_labels(
            *paths, images=images, complete=complete or (), new_classes=new_classes, on_progress=show
        )
    if as_json:
        print_json(asdict(report))
    else:
        print_lines(report.summary())
        if report.unknown_classes:
            complain("To make classes of the skipped names, import again with --new-classes.")


@app.command()
def export(
    target: Annotated[Path, typer.Argument(metavar="DIR", help="A new or empty folder, or a new file.zip.")],
    format_name: Annotated[Literal[*EXPORT_FORMATS], typer.Option("--format")],  # type: ignore[valid-type]
    proposals: Annotated[bool, typer.Option("--proposals", help="Add the boxes that nobody has checked.")] = False,
    split: Annotated[
        str | None,
        typer.Option(metavar="80,10,10", help="Make train, validation and test sets that share no document."),
    ] = None,
    classes: Annotated[
        list[str] | None, typer.Option("--class", metavar="NAME", help="Export only this class. Can be repeated.")
    ] = None,
    workspace: options.Workspace = None,
    as_json: options.Json = False,
) -> None:
    """Write the verified boxes with their images. Pages that are not complete go into subfolders of their own."""
    from staffroom.core.workspace.workspace import Workspace

    with page_progress("Writing") as show:
        sets = Workspace(workspace).export_labels(
            target, format_name, proposals=proposals, split=split, classes=classes or None, on_progress=show
        )
    keys = ["scope", "folder", "pages", "boxes", "proposals"]
    keys += ["subset", "documents"] if split else []
    keys += ["complete_for"] if as_json else []
    described = [{**vars(each), "folder": str(target / each.folder)} for each in sets]
    print_rows([{key: each[key] for key in keys} for each in described], as_json)
    for warning in dict.fromkeys(warning for each in sets for warning in each.warnings):
        complain(warning)
