"""The paper's experiments: any part of its grid, with five-fold cross-validation."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from statistics import fmean, stdev

import torch
from sklearn.model_selection import GroupKFold, KFold

from staffroom.core.accidentals.anchored.examples import Examples
from staffroom.core.accidentals.anchored.training import Setting, measure, train_anchored
from staffroom.core.errors import StaffroomError
from staffroom.core.training.loop import Run

FOLDS = 5

_LEAST_EXAMPLES = 20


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
    """Means over the folds, and their standard deviations. Samples are drawn after the split, from training folds."""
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
