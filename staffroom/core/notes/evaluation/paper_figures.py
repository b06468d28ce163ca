"""The paper's figures: learning curves, and the latent space."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import plotly.graph_objects as go
import torch

from staffroom.core.notes.datasets.drawing_sets import DrawingSet
from staffroom.core.notes.evaluation.contest import Contest, with_interval
from staffroom.core.notes.evaluation.drawing_map import drawing_map
from staffroom.core.notes.evaluation.few_shot import Row
from staffroom.core.notes.models.dgpmn import DGPMN, Design, embedded
from staffroom.core.notes.training.episodes import train_end_to_end
from staffroom.core.plotting import palette
from staffroom.core.plotting.projection import places
from staffroom.core.runtime.devices import device_of
from staffroom.core.training.checkpoints import History
from staffroom.core.training.loop import Run

_POINTS = 8
"""Points on each learning curve."""
_TESTED_CLASSES = 100
"""About so many classes give the test error. All would take longer than the training."""
_TRAINING_SAMPLE = 8
"""One in so many classes gives the training error, if that leaves enough for an episode."""
_MAPPED_CLASSES, _MAPPED_DRAWINGS = 20, 20


def learning_curves(
    trained_on: DrawingSet, tested_on: DrawingSet, design: Design, run: Run, ways: int, episodes: int
) -> tuple[list[Row], go.Figure]:
    """Train the DGPMN the paper's way with flows, without flows and without GPs, and chart each one's 1-shot error.

    All three start from the same seed and see the same episodes. The rows give the test error at the end.
    """
    every = max(1, len(tested_on.members) // _TESTED_CLASSES)
    every_trained = _TRAINING_SAMPLE if len(trained_on.members) >= _TRAINING_SAMPLE * ways else 1
    sets = {
        "training": trained_on.select(lambda number: number % every_trained == 0),
        "test": tested_on.select(lambda number: number % every == 0),
    }
    designs = {
        "with flows": design,
        "without flows": replace(design, flows=0),
        "without GPs": replace(design, layers=0),
    }
    rows, figure = [], go.Figure()
    for (name, variant), colour in zip(designs.items(), palette.SERIES, strict=False):
        curve = _curve(variant, trained_on, list(sets.values()), run.part(name.replace(" ", "-")), ways, episodes)
        for index, (part, dash) in enumerate(zip(sets, ("dot", "solid"), strict=True)):
            errors, intervals = zip(*(point[index] for point in curve.values()), strict=True)
            line = {"color": colour, "dash": dash}
            figure.add_scatter(x=list(curve), y=errors, error_y={"array": intervals}, name=f"{name}, {part}", line=line)
        rows.append({"network": name, "steps": max(curve), "test_error": errors[-1], "interval": intervals[-1]})
    error_axis = {"title": f"{ways}-way 1-shot error", "tickformat": ".0%", "rangemode": "tozero"}
    return rows, figure.update_layout(xaxis_title="Episodes trained", yaxis=error_axis)


def _curve(
    design: Design, trained_on: DrawingSet, sets: Sequence[DrawingSet], run: Run, ways: int, episodes: int
) -> dict[int, list[tuple[float, float]]]:
    """Train one network. At each measured step, its error and interval on each of the `sets`."""
    torch.manual_seed(run.seed)
    network, curve = DGPMN(design), dict[int, list[tuple[float, float]]]()

    def measure(_: Run, history: History) -> None:
        if run.progress(history) >= (len(curve) + 1) / _POINTS:
            curve[history.steps] = [_error(network.eval(), each, ways, episodes) for each in sets]
            network.train()

    train_end_to_end(network, [trained_on], replace(run, watch=measure).given(drawings=trained_on, design=design))
    run.finish()
    return curve


@torch.no_grad()
def _error(network: DGPMN, drawings: DrawingSet, ways: int, episodes: int) -> tuple[float, float]:
    features, random = network.backbone.describe(drawings.inks).to(device_of(network)), np.random.default_rng(0)
    queries, support = embedded(network.query_gp, features), embedded(network.support_gp, features)
    played = (drawings.episode(random, min(ways, len(drawings.members)), 1) for _ in range(episodes))
    answers = [(queries[asked] @ support[shown[:, 0]].T).argmax(1) for shown, asked in played]
    return with_interval([float((each.cpu() != torch.arange(len(each))).float().mean()) for each in answers])


def latent_space(contest: Contest, seed: int) -> tuple[Row, go.Figure]:
    """A t-SNE map of some classes after the support's deep GP, and how many classes and drawings it shows."""
    random, members = np.random.default_rng(seed), contest.drawings.members
    names = random.permutation(list(members))[:_MAPPED_CLASSES].tolist()
    chosen = [(name, index) for name in names for index in random.permutation(members[name])[:_MAPPED_DRAWINGS]]
    points = contest.support[[index for _, index in chosen]]
    labels = [name for name, _ in chosen]
    figure = drawing_map(places((1 - points @ points.T).numpy()), labels).update_layout(height=700)
    return {"classes": len(names), "drawings": len(chosen)}, figure
