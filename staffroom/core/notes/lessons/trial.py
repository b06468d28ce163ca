"""An N-way K-shot game, in which a player and the machines name the same drawing."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from staffroom.core.errors import StaffroomError
from staffroom.core.notes.datasets.drawing_sets import collect
from staffroom.core.notes.evaluation.contest import Contest
from staffroom.core.notes.ink.drawing import Drawing
from staffroom.core.notes.lessons.trial_figures import accuracy_by_shots, confusion_matrix
from staffroom.core.notes.models.baselines import shipped_baselines
from staffroom.core.notes.models.recogniser import shipped_recogniser

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

PLAYER = "player"

_MOST_SHOTS = 5
_EPISODES = 150


class Round(NamedTuple):
    support: dict[str, list[Drawing]]
    query: Drawing
    truth: str
    answers: dict[str, str]
    """By method, and the player's once it is given."""


class Trial:
    def __init__(self, examples: Mapping[str, Sequence[Drawing]], seed: int | None = None) -> None:
        """Copies count once, and classes with a single drawing stay out: there would be nothing to ask."""
        distinct = {name: list({drawing.png: drawing for drawing in own}.values()) for name, own in examples.items()}
        self._drawings = [(name, drawing) for name, own in distinct.items() if len(own) > 1 for drawing in own]
        self._sizes = sorted((len(own) for own in distinct.values() if len(own) > 1), reverse=True)
        if (most_ways := len(self._sizes)) < 2:
            raise StaffroomError("A trial needs two classes with at least two different drawings each.")
        self.most_ways = most_ways
        drawings = collect((name, index, drawing) for index, (name, drawing) in enumerate(self._drawings))
        self._contest = Contest(shipped_recogniser(), drawings, shipped_baselines())
        self._random = np.random.default_rng(seed)
        self.played: list[Round] = []

    def most_shots(self, ways: int) -> int:
        return min(_MOST_SHOTS, self._sizes[ways - 1] - 1)

    def deal(self, ways: int, shots: int) -> Round:
        support, queries = self._contest.pools(ways, shots)[0].episode(self._random, ways, shots)
        asked, names = self._random.choice(queries, 1), [self._drawings[row[0]][0] for row in support]
        truth, query = self._drawings[asked[0]]
        shown = {name: [self._drawings[index][1] for index in row] for name, row in zip(names, support, strict=True)}
        answers = {method: names[int(row)] for method, row in self._contest.answers(support, asked).items()}
        return Round(shown, query, truth, answers)

    def play(self, dealt: Round, guess: str | None = None) -> None:
        self.played.append(dealt._replace(answers=dealt.answers | ({PLAYER: guess} if guess else {})))

    def score(self, method: str) -> tuple[int, int]:
        """Right answers, and answers."""
        marks = [each.answers[method] == each.truth for each in self.played if method in each.answers]
        return sum(marks), len(marks)

    def confusion(self, method: str) -> Figure:
        return confusion_matrix([(each.truth, each.answers[method]) for each in self.played if method in each.answers])

    def accuracy_against_shots(self, ways: int) -> Figure:
        shots = range(1, self.most_shots(ways) + 1)
        return accuracy_by_shots({count: self._contest.accuracies(ways, count, _EPISODES) for count in shots})
