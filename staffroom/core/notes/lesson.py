"""Teaching classes from a few drawings, and naming new ones."""

import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import torch
from torch import Tensor

from staffroom.core import palette
from staffroom.core.errors import OnError, StaffroomError, UnusableFileError, raise_error
from staffroom.core.files import FilePath, files_under, subfolders
from staffroom.core.notes.dgpmn import DGPMN, KIND, class_probabilities, stack_drawings
from staffroom.core.notes.drawing import DRAWING_SUFFIXES, Drawing, read_drawing
from staffroom.core.text import clean_name
from staffroom.core.training.model_files import load_model

if TYPE_CHECKING:
    import pandas as pd
    from plotly.graph_objects import Figure

SHIPPED_WEIGHTS = Path(__file__).parent / "weights" / "dgpmn.safetensors"


class Recogniser:
    """A trained DGPMN. It holds no examples, so lessons and users can share it."""

    def __init__(self, model: FilePath = SHIPPED_WEIGHTS) -> None:
        file = load_model(model, KIND)
        self.name = file.name
        self.network = file.fill(DGPMN())
        # GPyTorch caches its factorisations on the module.
        self._lock = threading.Lock()

    @torch.no_grad()
    def embed(self, features: Tensor, *, as_query: bool) -> Tensor:
        """Pass the CNN's features through the query's or the support's deep GP."""
        gp = self.network.query_gp if as_query else self.network.support_gp
        with self._lock:
            return torch.cat([gp(batch) for batch in features.split(256)])

    def describe(self, drawings: Sequence[Drawing]) -> Tensor:
        return self.network.backbone.describe(stack_drawings(drawings))


@cache
def shipped_recogniser() -> Recogniser:
    return Recogniser()


@dataclass(frozen=True)
class Answer:
    ranking: tuple[tuple[str, float], ...]
    """Each class with its probability, best first."""
    model: str
    reason: str | None = None

    @property
    def label(self) -> str | None:
        return self.ranking[0][0] if self.ranking else None

    def to_json(self) -> dict[str, Any]:
        ranking = [{"label": label, "probability": round(probability, 4)} for label, probability in self.ranking]
        reason = {"reason": self.reason} if self.reason else {}
        return {"label": self.label, "ranking": ranking, "model": self.model, **reason}

    def to_frame(self) -> "pd.DataFrame":
        import pandas as pd

        return pd.DataFrame(self.ranking, columns=["label", "probability"])

    def figure(self, most: int = 8) -> "Figure":
        """The likeliest classes as bars."""
        from staffroom.core.charts import ranked_bars

        shown = self.ranking[:most]
        figure = ranked_bars(shown, [palette.BLUE] + [palette.GREY] * len(shown), "Probability", ".0%")
        return figure.update_xaxes(range=[0, 1.12], tickvals=[0, 0.25, 0.5, 0.75, 1])


class Lesson:
    """Classes, each taught by one or more drawings."""

    def __init__(self, examples: Mapping[str, Sequence[Drawing]], recogniser: Recogniser | None = None) -> None:
        for label, drawings in examples.items():
            if not drawings or any(drawing.is_blank for drawing in drawings):
                raise StaffroomError(f"The class '{label}' has no example, or a blank one.")
        if not examples:
            raise StaffroomError("A lesson needs at least one class with an example.")
        self.labels = tuple(examples)
        self._recogniser = recogniser or shipped_recogniser()
        self._classes = torch.tensor([number for number, group in enumerate(examples.values()) for _ in group])
        features = self._recogniser.describe([drawing for group in examples.values() for drawing in group])
        self._support = self._recogniser.embed(features, as_query=False)

    @classmethod
    def from_folder(
        cls, folder: FilePath, recogniser: Recogniser | None = None, on_error: OnError = raise_error
    ) -> "Lesson":
        """A subfolder per class, holding images or HOMUS stroke files. `on_error` hears of each unusable one."""
        examples: dict[str, list[Drawing]] = {}
        for subfolder in subfolders(folder):
            for file in files_under(subfolder, DRAWING_SUFFIXES):
                try:
                    drawing = read_drawing(file)
                    if drawing.is_blank:
                        raise UnusableFileError(file, "the example is blank")
                    examples.setdefault(clean_name(subfolder.name), []).append(drawing)
                except UnusableFileError as error:
                    on_error(error)
        if not examples:
            raise UnusableFileError(folder, "no examples; expected a subfolder of images or stroke files per class")
        return cls(examples, recogniser)

    @torch.no_grad()
    def classify(self, drawing: Drawing) -> Answer:
        recogniser = self._recogniser
        if drawing.is_blank:
            return Answer((), recogniser.name, "The drawing is blank.")
        query = recogniser.embed(recogniser.describe([drawing]), as_query=True)
        attention = recogniser.network.attention(query, self._support, self._classes)
        probabilities = class_probabilities(attention, self._classes)[0].tolist()
        ranking = sorted(zip(self.labels, probabilities, strict=True), key=lambda entry: -entry[1])
        return Answer(tuple(ranking), recogniser.name)
