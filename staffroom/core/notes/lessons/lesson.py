"""Teaching classes from a few drawings, and naming new ones."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from staffroom.core.errors import OnError, StaffroomError, UnusableFileError, raise_error
from staffroom.core.files import FilePath, files_under, subfolders, write_atomically
from staffroom.core.notes.ink.drawing import DRAWING_SUFFIXES, Drawing, stack_inks
from staffroom.core.notes.lessons.answer import BLANK, NONE_OF_THESE, Answer
from staffroom.core.notes.lessons.built_in import built_in_examples
from staffroom.core.notes.lessons.lesson_file import lesson_bytes, read_lesson
from staffroom.core.notes.models.backbones import unit_length
from staffroom.core.notes.models.baselines import shipped_baselines
from staffroom.core.notes.models.dgpmn import class_probabilities
from staffroom.core.notes.models.recogniser import Recogniser, shipped_recogniser
from staffroom.core.notes.models.refusal import closeness, margins
from staffroom.core.plotting.display import Pictured
from staffroom.core.plotting.projection import places
from staffroom.core.text import clean_name

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

# These numbers are judgements, not measurements.
_SAME_SHAPE = 0.8
"""Two classes have the same shape if one's examples have this mean cosine to the other."""
_OTHER_SIZE = np.log(2.5)
"""Two classes differ in size if one is drawn 2.5 times as large as the other."""
_WRONG_SIZE = 0.12
"""Taken off the cosine to a class of the wrong size: enough to settle a close call, and no more."""
_DRAWS = 12
"""Samples from the deep GP behind an answer's uncertainty."""


class Lesson(Pictured):
    """A recogniser of your own symbols, which one or more drawings of each class teach at once, without training."""

    def __init__(self, examples: Mapping[str, Sequence[Drawing]], recogniser: Recogniser | None = None) -> None:
        for label, drawings in examples.items():
            if not drawings or any(drawing.is_blank for drawing in drawings):
                raise StaffroomError(f"The class '{label}' has no example, or a blank one.")
        if not examples:
            raise StaffroomError("A lesson needs at least one class with an example.")
        self.examples = {label: tuple(drawings) for label, drawings in examples.items()}
        self.labels = tuple(examples)
        self._recogniser = recogniser = recogniser or shipped_recogniser()
        self._drawings = [drawing for group in examples.values() for drawing in group]
        self._classes = torch.tensor([number for number, group in enumerate(examples.values()) for _ in group])
        self._support = recogniser.support(self._drawings)
        self._thresholds = torch.tensor([recogniser.threshold(len(group)) for group in examples.values()])
        self._sizes = np.log([np.median([drawing.size for drawing in group]) for group in examples.values()])

    @classmethod
    def from_folder(
        cls, folder: FilePath, recogniser: Recogniser | None = None, on_error: OnError = raise_error
    ) -> Lesson:
        """Teach from a folder with a subfolder of images or HOMUS stroke files for each class.

        `on_error` is called for each file that cannot be used. By default the first one raises.
        """
        recogniser = recogniser or shipped_recogniser()
        examples: dict[str, list[Drawing]] = {}
        for subfolder in subfolders(folder):
            for file in files_under(subfolder, DRAWING_SUFFIXES):
                try:
                    drawing = recogniser.read(file)
                    if drawing.is_blank:
                        raise UnusableFileError(file, "the example is blank")
                    examples.setdefault(clean_name(subfolder.name), []).append(drawing)
                except UnusableFileError as error:
                    on_error(error)
        if not examples:
            raise UnusableFileError(folder, "no examples; expected a subfolder of images or stroke files per class")
        return cls(examples, recogniser)

    @classmethod
    def load(cls, file: FilePath, recogniser: Recogniser | None = None) -> Lesson:
        """Teach from a lesson file that `save` or the dashboard wrote."""
        return cls(read_lesson(file), recogniser)

    @classmethod
    def built_in(cls, name: str) -> Lesson:
        """One of the lessons that come with Staffroom, such as "Clefs and accidentals"."""
        return cls(built_in_examples(name))

    def save(self, file: FilePath) -> None:
        """Write the examples to one JSON file, which the dashboard and the command line read too."""
        write_atomically(Path(file), lesson_bytes(self.examples))

    def classify(self, drawing: Drawing) -> Answer:
        """Name a drawing as one of the classes, or as none of them."""
        recogniser = self._recogniser
        if drawing.is_blank:
            return Answer((), recogniser.name, BLANK)
        features, mean, _ = recogniser.query(drawing)
        query = unit_length(mean)
        attention = self._attention(query, drawing)
        probabilities = class_probabilities(attention, self._classes)[0].tolist()
        ranking = sorted(zip(self.labels, probabilities, strict=True), key=lambda entry: -entry[1])
        margin = margins(query, self._support, self._classes, self._thresholds, recogniser.rivals(features, query))
        reason = None if margin >= 0 else NONE_OF_THESE
        return Answer(tuple(ranking), recogniser.name, reason, tuple(attention[0].tolist()))

    def uncertainty(self, drawing: Drawing) -> dict[str, tuple[float, float]]:
        """The least and the most probability that each class gets, over draws from the query's deep GP."""
        queries = self._recogniser.draws(drawing, _DRAWS)
        low, high = class_probabilities(self._attention(queries, drawing), self._classes).aminmax(dim=0)
        return dict(zip(self.labels, zip(low.tolist(), high.tolist(), strict=True), strict=True))

    def baseline_answers(self, drawing: Drawing) -> dict[str, str]:
        """What the simpler methods take the drawing for: its nearest example's class by "pixels" and by "siamese"."""
        ink, answers = torch.from_numpy(stack_inks([drawing.ink])), {}
        for name, baseline in shipped_baselines().items():
            nearest = baseline.similarities(baseline.describe(ink), self._for_baselines[name]).argmax()
            answers[name] = self.labels[int(self._classes[nearest])]
        return answers

    def map(self, answer: Answer | None = None) -> Figure:
        """A chart in which alike examples lie near each other. With an `answer`, a star marks its drawing."""
        from staffroom.core.notes.evaluation.drawing_map import drawing_map

        query = np.array(answer.attention) @ self._places if answer and answer.label else None
        return drawing_map(self._places, [self.labels[number] for number in self._classes.tolist()], query)

    def _attention(self, queries: Tensor, drawing: Drawing) -> Tensor:
        cosines = queries @ self._support.T
        return self._recogniser.network.attention(cosines - self._size_penalties(drawing)[self._classes], self._classes)

    def _size_penalties(self, drawing: Drawing) -> Tensor:
        """Size counts only between classes that differ in nothing else, like a small ring and a large one."""
        misfit = np.abs(self._sizes - np.log(drawing.size))
        return torch.from_numpy((self._told_by_size & (misfit[:, None] > misfit)).any(1)) * _WRONG_SIZE

    @cached_property
    def _told_by_size(self) -> NDArray[np.bool_]:
        """`(n_classes, n_classes)`: which pairs of classes have the same shape and clearly different sizes."""
        each = closeness(self._support, self._support, self._classes)
        alike = class_probabilities(each.T, self._classes) / torch.bincount(self._classes) >= _SAME_SHAPE
        return np.asarray(alike.numpy() & (np.abs(self._sizes[:, None] - self._sizes) > _OTHER_SIZE))

    @cached_property
    def _for_baselines(self) -> dict[str, Tensor]:
        inks = torch.from_numpy(stack_inks([drawing.ink for drawing in self._drawings]))
        return {name: baseline.describe(inks) for name, baseline in shipped_baselines().items()}

    @cached_property
    def _places(self) -> NDArray[np.float64]:
        return places((1 - self._support @ self._support.T).numpy())

    def _pictures(self) -> list[Figure]:
        return [self.map()]
