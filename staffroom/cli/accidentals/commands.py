"""`staffroom accidentals`, and its training and evaluation."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from staffroom.cli import options
from staffroom.cli.given_files import GivenFiles
from staffroom.cli.output import print_figures, print_json, print_lines, print_pages, print_rows
from staffroom.core.workspace.location import workspace_folder

app = typer.Typer(help="Find note heads and accidentals.", no_args_is_help=True)


@app.command()
def detect(
    files: options.Files,
    as_json: options.Json = False,
    staff_space: options.StaffSpace = None,
    has_music: options.HasMusic = False,
    model: options.Model = None,
    device: options.Device = None,
    scheduler: options.Scheduler = None,
    resume: options.Resume = None,
    workspace: options.Workspace = None,
) -> None:
    """Find every note head and accidental with the current model. The table gives counts, the JSON every box."""
    from staffroom.cli.page_work import detecting
    from staffroom.core.accidentals.finder.finder import SHIPPED_WEIGHTS, Finder
    from staffroom.core.workspace.finders.models import Models, stored_finder

    own = None if model else Models(workspace_folder(workspace)).current_file()
    finder = stored_finder(own, "cpu") if own else Finder(model or SHIPPED_WEIGHTS, "cpu")
    work = detecting(finder, device, staff_space, has_music)
    with GivenFiles() as batch:
        columns = ["heads", "sharp", "flat", "natural", "double sharp", "double flat", "in keys"]
        print_pages(batch.results(files, work, scheduler, resume, show_progress=not as_json), columns, as_json)


@app.command()
def retrain(
    minutes: Annotated[float, typer.Option(min=0.001, help="The time budget. The comparison comes on top.")] = 2.5,
    seed: options.Seed = 0,
    device: options.Device = None,
    workspace: options.Workspace = None,
    as_json: options.Json = False,
) -> None:
    """Train the current model further on the workspace's verified boxes, and switch to it if it is better."""
    from staffroom.core.workspace.finders.retraining import retrain_workspace
    from staffroom.core.workspace.job import CANCELLED, UNDECIDED
    from staffroom.core.workspace.workspace import Workspace

    state = retrain_workspace(Workspace(workspace), minutes, seed, device)
    if as_json:
        print_json({"status": state.status, "model": state.model, "message": state.message})
    else:
        print_lines(
            [state.message, *[f"To switch: staffroom accidentals use {state.model}"] * (state.status == UNDECIDED)]
        )
    if state.status == CANCELLED:
        raise typer.Exit(1)


@app.command()
def models(workspace: options.Workspace = None, as_json: options.Json = False) -> None:
    """List the workspace's models, each with its errors and its parent's on pages that neither trained on."""
    from staffroom.core.workspace.finders.models import Models

    print_rows(Models(workspace_folder(workspace)).table(), as_json)


@app.command()
def use(
    model: Annotated[str, typer.Argument(help="A listed model's name, 'shipped', or a model file to copy in.")],
    workspace: options.Workspace = None,
) -> None:
    """Make a model the workspace's current one. No decision changes."""
    from staffroom.core.workspace.finders.models import Models

    known = Models(workspace_folder(workspace))
    known.use(known.add(model).name if Path(model).is_file() else model)


def train(
    out: options.Out,
    muscima: options.Muscima = None,
    cvc_muscima: options.CvcMuscima = None,
    kern: options.Kern = None,
    fonts: options.Fonts = None,
    engraved_pages: options.EngravedPages = 480,
    start_from: Annotated[
        Path | None, typer.Option(help="A finder to go on from. Its errors are trained on most.")
    ] = None,
    scans: Annotated[Path | None, options.data_folder("Scans without labels, for --start-from to label.")] = None,
    steps: options.Steps = 50_000,
    minutes: options.Minutes = None,
    seed: options.Seed = 0,
    device: options.Device = None,
) -> None:
    """Train the finder on MUSCIMA++'s training writers, on engraved pages, or both."""
    from staffroom.core.accidentals.finder.finder import Finder
    from staffroom.core.accidentals.training.teaching import train_finder
    from staffroom.core.scores.datasets.corpus import Sources, build_corpus
    from staffroom.core.training.loop import Run

    options.require_any(muscima=muscima, kern=kern)
    if scans and not start_from:
        raise typer.BadParameter("--scans needs --start-from, the model that labels them")
    run, start = Run(out, steps, minutes, seed, device), Finder(start_from, device) if start_from else None
    with GivenFiles() as batch:
        corpus = build_corpus(Sources(muscima, cvc_muscima, kern, fonts, engraved_pages), seed)
        train_finder(corpus, run, start, batch.pages([str(scans)] if scans else [], None, show_progress=False))


def evaluate(
    muscima: options.Muscima = None,
    cvc_muscima: options.CvcMuscima = None,
    counted_scans: Annotated[Path | None, options.data_folder("Scanned pieces with their counts.csv.")] = None,
    split: Annotated[Literal["test", "validation"], typer.Option(help="Which writers and pieces.")] = "test",
    without_staves: Annotated[bool, typer.Option("--without-staves", help="Use the pages without staves.")] = False,
    model: options.Model = None,
    device: options.Device = None,
    as_json: options.Json = False,
) -> None:
    """F1 on MUSCIMA++'s held-out writers, and the count error on printed scans."""
    from staffroom.core.accidentals.evaluation import evaluate_counts, evaluate_sheets
    from staffroom.core.accidentals.finder.finder import SHIPPED_WEIGHTS, Finder
    from staffroom.core.scores.datasets.muscima import find_labelled_sheets

    options.require_any(muscima=muscima, counted_scans=counted_scans)
    finder = Finder(model or SHIPPED_WEIGHTS, device)
    about = {"split": split, "model": finder.name}
    if muscima:
        sheets = find_labelled_sheets(muscima, cvc_muscima or muscima, split)
        figures = evaluate_sheets(finder, sheets, without_staves=without_staves)
        print_figures({"data": "muscima", **about, **figures}, as_json)
    if counted_scans:
        print_figures({"data": "counted-scans", **about, **evaluate_counts(finder, counted_scans, split)}, as_json)
