"""`staffroom writers`, and its training and evaluation."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from staffroom.cli import options
from staffroom.cli.output import Batch, complain, print_figures, print_json, print_table
from staffroom.core.errors import StaffroomError, UnusableFileError
from staffroom.core.files import is_hidden, subfolders
from staffroom.core.text import clean_name

if TYPE_CHECKING:
    from staffroom.core.workspace.workspace import Workspace

app = typer.Typer(help="Enrol hands, and see who wrote a page.", no_args_is_help=True)

Folders = Annotated[Path | None, options.data_folder("A folder with a subfolder of pages per writer.")]

_STEPS = 8000


@app.command()
def enrol(
    name: Annotated[str | None, typer.Argument(metavar="NAME", help="The writer.")] = None,
    files: Annotated[list[str] | None, typer.Argument(metavar="FILE...", help="Files, or folders of them.")] = None,
    folders: Folders = None,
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
    from staffroom.core.scores.reader import SCORE_SUFFIXES
    from staffroom.core.workspace.workspace import Workspace

    opened = Workspace(workspace)
    with Batch() as batch:
        for loose in sorted(folders.iterdir()) if folders else []:
            if loose.suffix.lower() in SCORE_SUFFIXES and loose.is_file() and not is_hidden(loose.name):
                batch.fail(UnusableFileError(loose, "lies in no writer's subfolder"))
        rows = []
        for writer, paths in ((clean_name(writer), paths) for writer, paths in hands):
            enrolled = list(batch.each(paths, SCORE_SUFFIXES, partial(_enrol_file, opened, writer)))
            if as_json:
                for file, page in enrolled:
                    print_json({"file": file, "page": page, "writer": writer})
            elif enrolled:
                rows.append([writer, len(enrolled)])
        print_table(["writer", "pages enrolled"], rows)


def _enrol_file(workspace: "Workspace", writer: str, file: str) -> Iterator[tuple[str, int]]:
    """A title page or a blank one among usable pages is only mentioned."""
    pages, refusals = workspace.library.add(file), {}
    for page in pages:
        try:
            workspace.hands.enrol(writer, page)
            yield file, page.number
        except UnusableFileError as error:
            refusals[page.number] = error.cause
    if len(refusals) == len(pages):
        raise UnusableFileError(file, refusals[1])
    for number, cause in refusals.items():
        complain(f"{file}, page {number}, was left out: {cause}")


@app.command()
def identify(
    files: options.Files,
    as_json: options.Json = False,
    staff_space: options.StaffSpace = None,
    model: options.Model = None,
    device: options.Device = None,
    workspace: options.Workspace = None,
) -> None:
    """Rank the enrolled hands for each page. The JSON also has each patch's vote."""
    from staffroom.core.workspace.workspace import Workspace
    from staffroom.core.writers.patches import SHIPPED_WEIGHTS, Encoder

    hands = Workspace(workspace).hands
    if not hands.pages():
        raise StaffroomError(
            "No hand is enrolled in this workspace. Enrol one with: staffroom writers enrol NAME FILE..."
        )
    gallery = hands.gallery(Encoder(model or SHIPPED_WEIGHTS, device))
    with Batch() as batch:
        rows = []
        for page in batch.pages(files, staff_space, show_progress=not as_json):
            attribution = gallery.identify(page)
            if as_json:
                print_json(attribution.to_json())
            else:
                best = ", ".join(f"{rank.writer} ({rank.score:.2f}, {rank.votes})" for rank in attribution.ranking[:3])
                rows.append([page.file, page.number, attribution.writer or "-", best, attribution.reason])
        print_table(["file", "page", "writer", "closest (similarity, votes)", "note"], rows)


@app.command("list")
def list_hands(workspace: options.Workspace = None) -> None:
    """Show the enrolled hands."""
    from staffroom.core.workspace.workspace import Workspace

    if not (hands := Workspace(workspace).hands.pages()):
        complain("No hand is enrolled in this workspace.")
    print_table(["writer", "pages"], [[name, len(pages)] for name, pages in hands.items()])


@app.command()
def remove(name: str, workspace: options.Workspace = None) -> None:
    """Take a hand out of the gallery. Its files stay in the workspace."""
    from staffroom.core.workspace.workspace import Workspace

    Workspace(workspace).hands.remove(name)


def train(
    out: options.Out,
    cvc_muscima: Annotated[Path, options.data_folder("CVC-MUSCIMA, whole or partial.")],
    hold_out: Annotated[
        int | None, typer.Option(min=0, max=2, help="Leave out the writers whose number modulo 3 is this.")
    ] = None,
    steps: options.Steps = _STEPS,
    minutes: options.Minutes = None,
    seed: options.Seed = 0,
    device: options.Device = None,
) -> None:
    """Train the encoder of hands."""
    from staffroom.core.scores.material.muscima import find_sheets
    from staffroom.core.training.loop import Run
    from staffroom.core.writers.training import train_encoder

    train_encoder(find_sheets(cvc_muscima), Run(out, steps, minutes, seed, device), hold_out)


def evaluate(
    cvc_muscima: options.CvcMuscima = None,
    fold_models: Annotated[
        Path, typer.Option(file_okay=False, help="Holds fold-0.safetensors to fold-2. A missing one is trained first.")
    ] = Path("writer-folds"),
    folders: Folders = None,
    model: options.Model = None,
    steps: options.Steps = _STEPS,
    minutes: options.Minutes = None,
    seed: options.Seed = 0,
    device: options.Device = None,
    as_json: options.Json = False,
) -> None:
    """Top-1, 3 and 5, each page against all others: on CVC-MUSCIMA in three folds, or one model on your --folders."""
    from staffroom.core.scores.material.muscima import find_sheets
    from staffroom.core.training.loop import Run
    from staffroom.core.writers.evaluation import evaluate_fold, evaluate_folders, summarise
    from staffroom.core.writers.patches import SHIPPED_WEIGHTS, Encoder
    from staffroom.core.writers.training import FOLDS, train_encoder

    options.require_any(cvc_muscima=cvc_muscima, folders=folders)
    if folders:
        encoder = Encoder(model or SHIPPED_WEIGHTS, device)
        print_figures(
            {"data": "folders", "model": encoder.name, **summarise(evaluate_folders(encoder, folders))}, as_json
        )
    if cvc_muscima:
        sheets, folds = find_sheets(cvc_muscima), []
        for fold in range(FOLDS):
            if not (file := fold_models / f"fold-{fold}.safetensors").exists():
                train_encoder(sheets, Run(file, steps, minutes, seed, device), fold)
            folds.append(evaluate_fold(Encoder(file, device), sheets, fold))
        by_fold = {f"top_1_fold_{fold}": summarise(each)["top_1"] for fold, each in enumerate(folds) if each}
        figures = summarise([outcome for outcomes in folds for outcome in outcomes])
        print_figures({"data": "cvc-muscima", **figures, **by_fold}, as_json)
