"""The paper's experiments: any part of its grid, with five-fold cross-validation."""

import tempfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict
from itertools import product
from pathlib import Path
from statistics import fmean, stdev
from typing import Literal

import torch
from sklearn.model_selection import GroupKFold, KFold

from staffroom.core.accidentals.anchored.examples import Examples
from staffroom.core.accidentals.anchored.training import Setting, measure, train_anchored
from staffroom.core.errors import StaffroomError
from staffroom.core.training.loop import Run

FOLDS = 5

_LEAST_EXAMPLES = 20
"""A judgement: with fewer, a fold would test on three examples or less."""


def grid_cells(
    recipe: Literal["paper", "tuned"] = "paper",
    methods: Sequence[str] = (),
    positions: Sequence[bool] = (True,),
    samples: Sequence[int] = (),
) -> list[Setting]:
    """Every combination of the choices. Without `methods` or `samples`, it takes the recipe's usual one."""
    usual_method = "vertical" if recipe == "paper" else "original"
    cells = product(methods or [usual_method], positions, samples or [Setting().samples])
    return [Setting(recipe, *cell) for cell in cells]


def run_grid(
    examples: Examples,
    cells: Iterable[Setting],
    steps: int,
    minutes: float | None = None,
    seed: int = 0,
    device: str | None = None,
    folds: Sequence[int] = range(FOLDS),
) -> Iterator[dict[str, object]]:
    """Cross-validate each cell in turn, and yield its figures. The budget is for each fold, and no model is kept."""
    for setting in cells:
        with tempfile.TemporaryDirectory() as folder:
            run = Run(Path(folder, "anchored"), steps, minutes, seed, device).begin()
            figures = cross_validate(examples, setting, run, folds)
        yield figures


def split(examples: Examples) -> Iterator[tuple[Examples, Examples]]:
    """Each fold's training and test examples: by writer or page, or with fewer than five of those at random."""
    if len(examples) < _LEAST_EXAMPLES:
        raise StaffroomError(f"Cross-validation needs {_LEAST_EXAMPLES} examples, and there are {len(examples)}.")
    groups = examples.groups.numpy()
    grouped = len(set(groups)) >= FOLDS
    folds = (
        GroupKFold(FOLDS).split(groups, groups=groups)
        if grouped
        else KFold(FOLDS, shuffle=True, random_state=0).split(groups)
    )
    for training, test in folds:
        yield examples[torch.from_numpy(training)], examples[torch.from_numpy(test)]


def cross_validate(
    examples: Examples, setting: Setting, run: Run, folds: Sequence[int] = range(FOLDS)
) -> dict[str, object]:
    """Train and test one cell on each of the `folds`, and give its figures' means and standard deviations.

    Samples are drawn after the split, so no window of a test example is trained on.
    """
    figures = [
        measure(train_anchored(training, setting, run.part(f"fold-{fold}")), test, run.device)
        for fold, (training, test) in enumerate(split(examples))
        if fold in folds
    ]
    summary: dict[str, object] = {**asdict(setting), "examples": int((~examples.spare).sum()), "folds": len(figures)}
    for name in figures[0]:
        values = [fold[name] for fold in figures]
        summary |= {name: fmean(values), f"{name}_deviation": stdev(values) if len(values) > 1 else None}
    return summary
