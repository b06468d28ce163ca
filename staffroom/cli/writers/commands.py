"""`staffroom writers`: keeping the gallery of hands."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from staffroom.cli import options
from staffroom.cli.given_files import GivenFiles
from staffroom.cli.output import complain, page_progress, print_json, print_lines, print_table
from staffroom.cli.writers import attributing
from staffroom.core.errors import UnusableFileError
from staffroom.core.files import is_hidden, subfolders
from staffroom.core.text import clean_name

if TYPE_CHECKING:
    from staffroom.core.workspace.workspace import Workspace
    from staffroom.core.workspace.writers.enrolment import Enrolment
    from staffroom.core.writers.attribution.gallery import Gallery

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
    if folders and not name:
        hands = [(folder.name, [str(folder)]) for folder in subfolders(folders)]
        if not hands:
            raise UnusableFileError(folders, "expected a subfolder per writer")
    elif name is not None and files and not folders:
        if Path(name).is_file():
            raise typer.BadParameter(f"{name} is a file; the writer's name comes first")
        hands = [(name, files)]
    else:
        raise typer.BadParameter("give NAME and FILE..., or --folders DIR")
    from staffroom.core.scores.io.reader import SCORE_SUFFIXES
    from staffroom.core.workspace.workspace import Workspace

    opened = Workspace(workspace)
    with page_progress("Describing the enrolled pages") as show:
        gallery = opened.hands.gallery(on_progress=show)
    with GivenFiles() as batch:
        for loose in sorted(folders.iterdir()) if folders else []:
            if loose.suffix.lower() in SCORE_SUFFIXES and loose.is_file() and not is_hidden(loose.name):
                batch.fail(UnusableFileError(loose, "lies in no writer's subfolder"))
        rows = []
        for writer, paths in ((clean_name(writer), paths) for writer, paths in hands):
            outcomes = list(batch.each(paths, SCORE_SUFFIXES, partial(_enrol_file, opened, gallery, writer, has_music)))
            if as_json:
                for file, enrolment in outcomes:
                    for page in enrolment.added:
                        print_json({"file": file, "page": page.number, "writer": writer})
            elif outcomes:
                rows.append([writer, sum(len(enrolment.added) for _, enrolment in outcomes)])
        print_table(["writer", "pages enrolled"], rows)


def _enrol_file(
    workspace: Workspace, gallery: Gallery, writer: str, has_music: bool, file: str
) -> list[tuple[str, Enrolment]]:
    """A file fails if all of its pages are refused. A title page or a blank one among others is only mentioned."""
    pages = workspace.library.add(file, to_review=False)
    if has_music:
        pages = workspace.overrule_empty(pages)
    enrolment = workspace.hands.enrol_all(writer, pages, gallery)
    if len(enrolment.refused) == len(pages):
        raise UnusableFileError(file, enrolment.refused[pages[0]])
    for page, cause in (enrolment.present | enrolment.refused).items():
        complain(f"{file}, page {page.number}, was left out: {cause}")
    return [(file, enrolment)]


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
    from staffroom.core.workspace.writers.hattori import train_on_hands

    print_lines([train_on_hands(Workspace(workspace), minutes, seed, device, replace_better=replace).message])
