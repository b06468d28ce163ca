"""Training and measuring the finder and the note-anchored detector."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from staffroom.cli import options
from staffroom.cli.given_files import GivenFiles
from staffroom.cli.output import print_figures, print_json, print_table

if TYPE_CHECKING:
    from staffroom.core.accidentals.anchored.examples import Examples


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
    run, start = Run(out, steps, minutes, seed, device).begin(), Finder(start_from, device) if start_from else None
    with GivenFiles() as given:
        corpus = build_corpus(Sources(muscima, cvc_muscima, kern, fonts, engraved_pages), seed)
        train_finder(corpus, run, start, given.pages([str(scans)] if scans else [], None, show_progress=False))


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
    from staffroom.core.accidentals.evaluation import evaluate_counts, evaluate_muscima
    from staffroom.core.accidentals.finder.finder import SHIPPED_WEIGHTS, Finder
    from staffroom.core.scores.datasets.muscima import find_labelled_muscima_pages

    options.require_any(muscima=muscima, counted_scans=counted_scans)
    finder = Finder(model or SHIPPED_WEIGHTS, device)
    about = {"split": split, "model": finder.name}
    if muscima:
        copies = find_labelled_muscima_pages(muscima, cvc_muscima or muscima, split)
        figures = evaluate_muscima(finder, copies, without_staves=without_staves)
        print_figures({"data": "muscima", **about, **figures}, as_json)
    if counted_scans:
        print_figures({"data": "counted-scans", **about, **evaluate_counts(finder, counted_scans, split)}, as_json)


def train_anchored(
    out: options.Out,
    finder: Annotated[Path, typer.Option(help="The finder to go with it. `--out` holds both.")],
    muscima: options.Muscima = None,
    cvc_muscima: options.CvcMuscima = None,
    kern: options.Kern = None,
    fonts: options.Fonts = None,
    engraved_pages: options.EngravedPages = 480,
    scans: Annotated[Path | None, options.data_folder("Scans without labels, for the finder to label.")] = None,
    steps: options.Steps = 12_000,
    minutes: options.Minutes = None,
    seed: options.Seed = 0,
    device: options.Device = None,
) -> None:
    """Train the note-anchored detector that answers a click on a note head and checks the finder."""
    from staffroom.core.accidentals.finder.finder import Finder
    from staffroom.core.accidentals.training.teaching import add_anchored
    from staffroom.core.scores.datasets.corpus import Sources, build_corpus
    from staffroom.core.training.loop import Run

    options.require_any(muscima=muscima, kern=kern, scans=scans)
    run, partner = Run(out, steps, minutes, seed, device).begin(), Finder(finder, device)
    with GivenFiles() as given:
        corpus = build_corpus(Sources(muscima, cvc_muscima, kern, fonts, engraved_pages), seed)
        add_anchored(partner, corpus, run, given.pages([str(scans)] if scans else [], None, show_progress=False))


def evaluate_anchored(
    muscima: options.Muscima = None,
    cvc_muscima: options.CvcMuscima = None,
    choi: Annotated[Path | None, options.data_folder("The authors' own patches.")] = None,
    workspace: options.Workspace = None,
    recipe: Annotated[Literal["paper", "tuned"], typer.Option(help="As published, or as shipped.")] = "paper",
    method: Annotated[
        list[str] | None, typer.Option(help="Bootstrapping method, or all. Repeatable. [default: vertical]")
    ] = None,
    position: Annotated[
        Literal["with", "without", "both"], typer.Option(help="The note head's position as input.")
    ] = "with",
    samples: Annotated[
        list[int] | None, typer.Option(min=1, help="Bootstrapped samples. Repeatable. [default: 200000]")
    ] = None,
    fold: Annotated[list[int] | None, typer.Option(min=0, max=4, help="Repeatable. [default: all five]")] = None,
    steps: Annotated[int, typer.Option(min=1, help="Most steps of 64 samples for each fold.")] = 4500,
    minutes: options.Minutes = None,
    seed: options.Seed = 0,
    device: options.Device = None,
    as_json: options.Json = False,
) -> None:
    """Any part of Choi's grid, cross-validated: on MUSCIMA++, on the authors' files, or else on the workspace."""
    from staffroom.core.accidentals.anchored.bootstrapping import METHODS
    from staffroom.core.accidentals.anchored.grid import FOLDS, grid_cells, run_grid

    methods = list(METHODS) if method == ["all"] else method or []
    if unknown := set(methods) - set(METHODS):
        raise typer.BadParameter(f"no method {', '.join(unknown)}; choose from all, {', '.join(METHODS)}")
    positions = {"with": [True], "without": [False], "both": [True, False]}[position]
    cells = grid_cells(recipe, methods, positions, samples or [])
    examples = _examples(muscima, cvc_muscima, choi, workspace, seed)
    rows = []
    for figures in run_grid(examples, cells, steps, minutes, seed, device, fold or range(FOLDS)):
        if as_json:
            print_json(figures)
        else:
            shares = [
                _per_cent(figures, name) for name in ("localisation", "accidental_localisation", "classification")
            ]
            rows.append([figures["method"], figures["position"], figures["samples"], *shares])
    print_table(["method", "position", "samples", "localisation", "of accidentals alone", "classification"], rows)


def _examples(
    muscima: Path | None, images: Path | None, choi: Path | None, workspace: Path | None, seed: int
) -> Examples:
    from staffroom.core.accidentals.anchored.examples import read_choi_files, read_muscima
    from staffroom.core.workspace.finders.training_set import anchored_examples
    from staffroom.core.workspace.workspace import Workspace

    if muscima:
        return read_muscima(muscima, images or muscima, seed)
    return read_choi_files(choi) if choi else anchored_examples(Workspace(workspace), seed=seed)


def _per_cent(figures: dict[str, object], name: str) -> str:
    deviation = figures[f"{name}_deviation"]
    return f"{figures[name]:.2%}" + ("" if deviation is None else f" ± {deviation:.2%}")
