"""Training and measuring the note-anchored detector."""

import tempfile
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from staffroom.cli import options
from staffroom.cli.given_files import GivenFiles
from staffroom.cli.output import print_json, print_table

if TYPE_CHECKING:
    from staffroom.core.accidentals.anchored.examples import Examples


def train(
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
    run, partner = Run(out, steps, minutes, seed, device), Finder(finder, device)
    with GivenFiles() as batch:
        corpus = build_corpus(Sources(muscima, cvc_muscima, kern, fonts, engraved_pages), seed)
        add_anchored(partner, corpus, run, batch.pages([str(scans)] if scans else [], None, show_progress=False))


def evaluate(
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
    from staffroom.core.accidentals.anchored.grid import FOLDS, cross_validate
    from staffroom.core.accidentals.anchored.training import Setting
    from staffroom.core.training.loop import Run

    methods = list(METHODS) if method == ["all"] else method or ["vertical" if recipe == "paper" else "original"]
    if unknown := set(methods) - set(METHODS):
        raise typer.BadParameter(f"no method {', '.join(unknown)}; choose from all, {', '.join(METHODS)}")
    positions = {"with": [True], "without": [False], "both": [True, False]}[position]
    examples, rows = _examples(muscima, cvc_muscima, choi, workspace, seed), []
    for cell in product(methods, positions, samples or [200_000]):
        with tempfile.TemporaryDirectory() as folder:
            run = Run(Path(folder, "anchored"), steps, minutes, seed, device)
            figures = cross_validate(examples, Setting(recipe, *cell), run, fold or range(FOLDS))
        if as_json:
            print_json(figures)
        else:
            rows.append(
                [
                    *cell,
                    *(
                        _per_cent(figures, name)
                        for name in ("localisation", "accidental_localisation", "classification")
                    ),
                ]
            )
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
