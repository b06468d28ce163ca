"""Training and measuring staff removal."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from staffroom.cli import options
from staffroom.cli.output import print_figures

Pages = Annotated[Path, options.data_folder("CVC-MUSCIMA, with and without staves.")]


def train(
    out: options.Out,
    cvc_muscima: Pages,
    steps: options.Steps = 4000,
    minutes: options.Minutes = None,
    seed: options.Seed = 0,
    device: options.Device = None,
) -> None:
    """Train staff removal, which Hattori's method needs."""
    from staffroom.core.scores.datasets.muscima import find_muscima_pages
    from staffroom.core.scores.training.staff_removal_training import train_remover
    from staffroom.core.training.loop import Run

    train_remover(find_muscima_pages(cvc_muscima), Run(out, steps, minutes, seed, device).begin())


def evaluate(
    cvc_muscima: Pages,
    split: Annotated[Literal["test", "validation"], typer.Option(help="Which writers.")] = "test",
    model: options.Model = None,
    device: options.Device = None,
    as_json: options.Json = False,
) -> None:
    """F1 over staff pixels, on writers that it did not train on."""
    from staffroom.core.scores.analysis.staff_removal import SHIPPED_WEIGHTS, StaffRemover
    from staffroom.core.scores.datasets.muscima import find_muscima_pages
    from staffroom.core.scores.training.staff_removal_training import evaluate_remover

    remover = StaffRemover(model or SHIPPED_WEIGHTS, device)
    print_figures(
        {"split": split, "model": remover.name, **evaluate_remover(remover, find_muscima_pages(cvc_muscima), split)},
        as_json,
    )
