"""An N-way K-shot game, in which a player and the machines name the same drawing."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from plotly.graph_objects import Figure

from staffroom.core.errors import StaffroomError
from staffroom.core.notes.datasets.drawing_sets import collect
from staffroom.core.notes.evaluation.contest import Contest
from staffroom.core.notes.ink.drawing import Drawing
from staffroom.core.notes.lessons.trial_figures import accuracy_by_shots, confusion_matrix
from staffroom.core.notes.models.baselines import shipped_baselines
from staffroom.core.notes.models.recogniser import shipped_recogniser

PLAYER = "player"
"""The key of the person's answers, beside those of the methods."""

_MOST_SHOTS = 5
_EPISODES = 150
"""Episodes behind each point of the chart of accuracy: few enough to draw it at once. A judgement."""


class Round(NamedTuple):
    """One question of a trial: examples of some classes, a drawing to name, its true class, and the answers."""

    support: dict[str, list[Drawing]]
    query: Drawing
    truth: str
    answers: dict[str, str]
    """The class that each method chose, and the player's once it is given."""


class Trial:
    """A contest on a set of drawings, in which a person and the machines name one drawing a round.

    Copies of a drawing count once. A class with a single drawing stays out, since there would be nothing to ask.
    """

    def __init__(self, examples: Mapping[str, Sequence[Drawing]], seed: int | None = None) -> None:
        distinct = {name: list({drawing.png: drawing for drawing in own}.values()) for name, own in examples.items()}
        self._drawings = [(name, drawing) for name, own in distinct.items() if len(own) > 1 for drawing in own]
        self._sizes = sorted((len(own) for own in distinct.values() if len(own) > 1), reverse=True)
        self.most_ways = len(self._sizes)
        if self.most_ways < 2:
            raise StaffroomError("A trial needs two classes with at least two different drawings each.")
        drawings = collect((name, index, drawing) for index, (name, drawing) in enumerate(self._drawings))
        self._contest = Contest(shipped_recogniser(), drawings, shipped_baselines())
        self._random = np.random.default_rng(seed)
        self.played: list[Round] = []

    def most_shots(self, ways: int) -> int:
        """The most examples a class that a round of `ways` classes can show."""
        return min(_MOST_SHOTS, self._sizes[ways - 1] - 1)

    def deal(self, ways: int, shots: int) -> Round:
        """Draw a round of `ways` classes with `shots` examples each. The machines have answered it already."""
        support, queries = self._contest.pools(ways, shots)[0].episode(self._random, ways, shots)
        asked, names = self._random.choice(queries, 1), [self._drawings[row[0]][0] for row in support]
        truth, query = self._drawings[asked[0]]
        shown = {name: [self._drawings[index][1] for index in row] for name, row in zip(names, support, strict=True)}
        answers = {method: names[int(row)] for method, row in self._contest.answers(support, asked).items()}
        return Round(shown, query, truth, answers)

    def play(self, dealt: Round, guess: str | None = None) -> None:
        """Count a round toward the scores, with the player's guess if there is one."""
        self.played.append(dealt._replace(answers={**dealt.answers, PLAYER: guess}) if guess else dealt)

    def score(self, method: str) -> tuple[int, int]:
        """How many rounds a method, or `PLAYER`, has answered rightly, and how many it has answered."""
        marks = [each.answers[method] == each.truth for each in self.played if method in each.answers]
        return sum(marks), len(marks)

    def confusion(self, method: str) -> Figure:
        """A chart of which class a method, or `PLAYER`, has taken for which."""
        return confusion_matrix([(each.truth, each.answers[method]) for each in self.played if method in each.answers])

    def accuracy_against_shots(self, ways: int) -> Figure:
        """A chart of how each machine's accuracy among `ways` classes grows with the number of examples."""
        shots = range(1, self.most_shots(ways) + 1)
        return accuracy_by_shots({count: self._contest.accuracies(ways, count, _EPISODES) for count in shots})


class Game:
    """A trial's rounds of one size, with one always on the table. Starting a game clears the trial's score."""

    def __init__(self, trial: Trial, ways: int, shots: int) -> None:
        self.trial, self.ways, self.shots = trial, ways, shots
        trial.played.clear()
        self.dealt = trial.deal(ways, shots)

    @property
    def last_guessed(self) -> Round | None:
        """The latest round that the player took part in."""
        return next((each for each in reversed(self.trial.played) if PLAYER in each.answers), None)

    @cached_property
    def accuracy_against_shots(self) -> Figure:
        """The trial's chart of that name, for this game's number of classes."""
        return self.trial.accuracy_against_shots(self.ways)

    def guess(self, name: str) -> None:
        """Answer the round on the table, and deal the next. A name that is not among its classes is ignored."""
        if name in self.dealt.support:
            self.trial.play(self.dealt, name)
            self.dealt = self.trial.deal(self.ways, self.shots)

    def let_machines_play(self, rounds: int) -> None:
        """Play further rounds without the player."""
        for _ in range(rounds):
            self.trial.play(self.trial.deal(self.ways, self.shots))
