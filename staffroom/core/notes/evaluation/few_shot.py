"""The few-shot experiments. Each gives rows of figures; an interval is the half-width at 95%."""

import copy
from collections.abc import Iterator
from typing import Any

import numpy as np
import torch

from staffroom.core.notes.datasets.drawing_sets import Indices
from staffroom.core.notes.evaluation.contest import Contest, with_interval
from staffroom.core.notes.models.backbones import unit_length
from staffroom.core.notes.models.refusal import margins
from staffroom.core.notes.training.episodes import HARD_DISTORTION

Row = dict[str, Any]

_PAPER_CELLS = [(ways, shots) for ways in (5, 15, 20) for shots in (1, 5)]
_ANSWERED = 0.95
"""Refusal is compared at the threshold that answers this share of the drawings of taught classes."""
_TUNING_STEPS, _TUNING_RATE = 10, 0.02
"""The paper does not describe its fine-tuning, so these are judgements, not measurements."""


def episodes_row(
    contest: Contest, ways: int, shots: int, episodes: int, seed: int, *, within_groups: bool = False
) -> Row:
    """The DGPMN's `accuracy` on random episodes, and that of each other method under its name."""
    accuracies = contest.accuracies(ways, shots, episodes, seed, within_groups=within_groups)
    row: Row = {"ways": ways, "shots": shots}
    row["accuracy"], row["interval"] = accuracies.pop("dgpmn")
    for name, figures in accuracies.items():
        row[name], row[f"{name}_interval"] = figures
    return row


def paper_table(contest: Contest, episodes: int, seed: int) -> Iterator[Row]:
    """An `episodes_row` for each cell of the paper's table 3 that the set is large enough for."""
    for ways, shots in _PAPER_CELLS:
        if contest.drawings.enough_for(ways, shots):
            yield episodes_row(contest, ways, shots, episodes, seed)


def refusal_row(contest: Contest, ways: int, shots: int, episodes: int, seed: int) -> Row:
    """How often drawings of untaught classes are refused, and those of taught ones answered.

    Each episode asks about as many untaught classes as taught ones.
    """
    [pool] = contest.pools(2 * ways, shots)
    random, classes = np.random.default_rng(seed), torch.arange(ways).repeat_interleave(shots)
    thresholds = torch.full((ways,), contest.recogniser.threshold(shots))
    rivals = contest.recogniser.rivals(contest.features, contest.queries)
    played = (pool.episode(random, 2 * ways, shots) for _ in range(episodes))
    found = [
        margins(
            contest.queries[asked],
            contest.support[shown[:ways].ravel().tolist()],
            classes,
            thresholds,
            rivals[asked],
        )
        for shown, asked in played
    ]
    known, strangers = torch.stack(found).chunk(2, dim=1)
    refused, interval = with_interval((strangers < known.quantile(1 - _ANSWERED)).float().mean(1).tolist())
    return {
        "ways": ways,
        "shots": shots,
        "refused_with_95_percent_answered": refused,
        "interval": interval,
        "refused_by_default": float((strangers < 0).float().mean()),
        "answered_by_default": float((known >= 0).float().mean()),
    }


def fine_tuning_row(contest: Contest, ways: int, shots: int, episodes: int, seed: int) -> Row:
    """Accuracy without and with tuning the GPs in each episode, on distorted copies of its examples."""
    random, truth = np.random.default_rng(seed), torch.arange(ways)
    torch.manual_seed(seed)
    [pool] = contest.pools(ways, shots)
    plain, tuned = [], []
    for _ in range(episodes):
        support, queries = pool.episode(random, ways, shots)
        plain.append(float((contest.answers(support, queries)["dgpmn"] == truth).float().mean()))
        tuned.append(float((_tuned_answers(contest, support, queries) == truth).float().mean()))
    row: Row = {"ways": ways, "shots": shots}
    for name, values in {"without": plain, "with": tuned, "gain": np.subtract(tuned, plain).tolist()}.items():
        row[name], row[f"{name}_interval"] = with_interval(values)
    return row


def _tuned_answers(contest: Contest, support: Indices, queries: Indices) -> torch.Tensor:
    trained = contest.recogniser.network
    # Only the GPs change, so the copy shares the CNN.
    network = copy.deepcopy(trained, {id(trained.backbone): trained.backbone})
    gps = torch.nn.ModuleList([network.query_gp, network.support_gp]).requires_grad_().train()
    answers, shown = torch.arange(len(support)), contest.features[support.ravel().tolist()]
    classes = answers.repeat_interleave(support.shape[1])
    optimiser = torch.optim.Adam(gps.parameters(), _TUNING_RATE)
    for step in range(_TUNING_STEPS if network.design.layers else 0):
        one_of_each_class = contest.drawings.inks[support[:, step % support.shape[1]]]
        copies = network.backbone.describe(one_of_each_class, distortion=HARD_DISTORTION)
        optimiser.zero_grad()
        (-network.bound(copies, answers, shown[:, :1], classes, len(contest.features))).backward()
        optimiser.step()
    gps.eval()
    with torch.no_grad():
        cosines = unit_length(network.query_gp(contest.features[queries])) @ unit_length(network.support_gp(shown)).T
        return network.probabilities(cosines, classes).argmax(1)
