"""`staffroom writers`: keeping the gallery of hands."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from staffroom.cli import options
from staffroom.cli.given_files import GivenFiles
from staffroom.cli.output import complain, page_progress, print_json, print_lines, print_table
from staffroom.cli.writers import attributing
from staffroom.core.errors import UnusableFileError
from staffroom.core.text import clean_name

if TYPE_CHECKING:
    from staffroom.core.workspace.writers.enrolment import Enrolment

app = typer.Typer(help="Enrol hands, and see who wrote a page.", no_args_is_help=True)
for command in (attributing.identify, attributing.changes, attributing.compare, attributing.group):
    app.command()(command)


@app.command()
def enrol(
    name: Annotated[str | None, typer.Argument(metavar="NAME", help="The writer.")] = None,
    files: Annotated[list[str] | None, typer.Argument(metavar="FILE...", help="Files, or folders of them.")] = None,
    folders: options.Folders = None,
    has_music: options.HasMusic = False,
    workspace: options.Workspace = None,
    as_json: options.Json = False,
) -> None:
    """Add pages to a hand, or with --folders to many hands. No training is needed."""
    if not ((folders and not name) or (name is not None and files and not folders)):
        raise typer.BadParameter("give NAME and FILE..., or --folders DIR")
    if name and Path(name).is_file():
        raise typer.BadParameter(f"{name} is a file; the writer's name comes first")
    from staffroom.core.scores.io.reader import SCORE_SUFFIXES
    from staffroom.core.workspace.workspace import Workspace
    from staffroom.core.workspace.writers.enrolling_files import enrol_file, stray_scores, writers_folders

    if folders:
        hands = [(folder.name, [str(folder)]) for folder in writers_folders(folders)]
    else:
        hands = [(name or "", files or [])]
    opened = Workspace(workspace)
    with page_progress("Describing the enrolled pages") as show:
        gallery = opened.hands.gallery(on_progress=show)

    with GivenFiles() as given:
        for stray in stray_scores(folders) if folders else []:
            given.fail(UnusableFileError(stray, "lies in no writer's subfolder"))
        added: Counter[str] = Counter()
        for writer, paths in hands:
            hand = clean_name(writer)
            for file in given.files(paths, SCORE_SUFFIXES):
                try:
                    enrolment = enrol_file(opened, hand, file, gallery, has_music=has_music)
                except UnusableFileError as error:
                    given.fail(error)
                else:
                    _tell(file, enrolment, as_json)
                    added[hand] += len(enrolment.added)
        if not as_json:
            print_table(["writer", "pages enrolled"], list(added.items()))


def _tell(file: str, enrolment: Enrolment, as_json: bool) -> None:
    """Name the pages of a file that were left out, and with `as_json` those that were added."""
    for page, cause in enrolment.left_out.items():
        complain(f"{file}, page {page.number}, was left out: {cause}")
    if as_json:
        for page in enrolment.added:
            print_json({"file": file, "page": page.number, "writer": enrolment.hand})


@app.command("list")
def list_hands(workspace: options.Workspace = None) -> None:
    """Show the enrolled hands, and any page that cannot be read or looks like another hand."""
    from staffroom.core.workspace.workspace import Workspace

    enrolled = Workspace(workspace).hands
    if not (hands := enrolled.pages()):
        complain("No hand is enrolled in this workspace.")
    gallery = enrolled.gallery()
    doubts = {key: f"looks like {other}" for key, other in enrolled.misfits(gallery).items()}
    doubts.update(enrolled.faults(gallery).items())
    unreadable, rows = enrolled.unreadable(gallery), []
    for name, pages in hands.items():
        note = "; ".join(f"{page.title} {doubts[page.id]}" for page in pages if page.id in doubts)
        rows.append([name, sum(page.id not in unreadable for page in pages), note or None])
    print_table(["writer", "pages", "note"], rows)


@app.command()
def remove(name: str, workspace: options.Workspace = None) -> None:
    """Take a hand out of the gallery. Its files stay in the workspace."""
    from staffroom.core.workspace.workspace import Workspace

    Workspace(workspace).hands.remove(name)


@app.command()
def rename(name: str, new_name: str, workspace: options.Workspace = None) -> None:
    """Give a hand another name."""
    from staffroom.core.workspace.workspace import Workspace

    Workspace(workspace).hands.rename(name, new_name)


@app.command()
def merge(name: str, into: str, workspace: options.Workspace = None) -> None:
    """Give all of one hand's pages to another."""
    from staffroom.core.workspace.workspace import Workspace

    Workspace(workspace).hands.rename(name, into, merge=True)


@app.command()
def hattori(
    minutes: Annotated[float, typer.Option(min=0.001, help="The time budget.")] = 2.5,
    replace: Annotated[bool, typer.Option("--replace", help="Even if the present network scores better.")] = False,
    seed: options.Seed = 0,
    device: options.Device = None,
    workspace: options.Workspace = None,
) -> None:
    """Train Hattori's network on the enrolled hands and check it, for `identify --method hattori`."""
    from staffroom.core.workspace.workspace import Workspace
    from staffroom.core.workspace.writers.hattori_job import train_on_hands

    print_lines([train_on_hands(Workspace(workspace), minutes, seed, device, replace_better=replace).message])
