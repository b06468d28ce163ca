"""Training the two networks that deal with a page's condition: the inspector and the sharpener."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from staffroom.cli import options
from staffroom.cli.given_files import GivenFiles

if TYPE_CHECKING:
    from staffroom.core.scores.datasets.unlabelled import Shelves

Scans = Annotated[Path | None, options.data_folder("Scans and manuscripts that are upright and in focus.")]
Exercises = Annotated[int, typer.Option(min=0, help="How many random exercises to engrave as further pages.")]
Crops = Annotated[int, typer.Option(min=1, help="Crops in each step.")]


def train_inspector(
    out: options.Out,
    scans: Scans = None,
    cvc_muscima: options.CvcMuscima = None,
    exercises: Exercises = 24,
    start_from: Annotated[Path | None, typer.Option(help="An inspector to go on from.")] = None,
    crops: Crops = 16,
    steps: options.Steps = 4000,
    minutes: options.Minutes = None,
    seed: options.Seed = 0,
    device: options.Device = None,
) -> None:
    """Train the network that says which way up a page is, and how blurred."""
    from staffroom.core.scores.training import inspector_training
    from staffroom.core.training.loop import Run

    run = Run(out, steps, minutes, seed, device).begin()
    inspector_training.train_inspector(_pages(scans, cvc_muscima, exercises, seed), run, crops, start_from)


def train_sharpener(
    out: options.Out,
    scans: Scans = None,
    cvc_muscima: options.CvcMuscima = None,
    exercises: Exercises = 24,
    crops: Crops = 6,
    steps: options.Steps = 3600,
    minutes: options.Minutes = None,
    seed: options.Seed = 0,
    device: options.Device = None,
) -> None:
    """Train the network that sharpens blurred pages for the finder."""
    from staffroom.core.accidentals.finder.finder import shipped_finder
    from staffroom.core.accidentals.training import sharpener_training
    from staffroom.core.training.loop import Run

    run = Run(out, steps, minutes, seed, device).begin()
    sharpener_training.train_sharpener(_pages(scans, cvc_muscima, exercises, seed), shipped_finder(), run, crops)


def _pages(scans: Path | None, cvc_muscima: Path | None, exercises: int, seed: int) -> Shelves:
    from staffroom.core.scores.datasets.unlabelled import upright_pages

    with GivenFiles() as given:
        pages = given.pages([str(scans)] if scans else [], None, show_progress=False)
        return upright_pages(pages, cvc_muscima, exercises, seed)
