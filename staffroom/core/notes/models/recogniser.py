"""A trained DGPMN, and its file."""

import threading
from collections.abc import Sequence
from dataclasses import asdict
from functools import cached_property
from pathlib import Path
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from staffroom.core.errors import StaffroomError
from staffroom.core.files import FilePath
from staffroom.core.notes.datasets.scribe import Scribe
from staffroom.core.notes.ink.drawing import Drawing, read_drawing, read_photo, stack_inks
from staffroom.core.notes.ink.strokes import CANVAS_SPACE
from staffroom.core.notes.models.backbones import unit_length
from staffroom.core.notes.models.dgpmn import DGPMN, KIND, UNSTATED_DESIGN, Design, embedded
from staffroom.core.notes.models.sign_reader import READER_VIEWS, SignReader
from staffroom.core.runtime.caching import once
from staffroom.core.runtime.inference import make_ready
from staffroom.core.runtime.model_files import load_model, save_model

SHIPPED_WEIGHTS = Path(__file__).parents[1] / "weights" / "dgpmn.safetensors"

_READER = "reader."
_SCRIBBLES = 16
_SHARE_OF_A_KNOWN_SIGN = 0.45
"""Two drawings of a sign that the model knows share at least this much of their likeness to it."""


class Query(NamedTuple):
    """The CNN's features, and the query's deep GP on them. Each is `(1, views, features)`."""

    features: Tensor
    mean: Tensor
    variance: Tensor


class Recogniser:
    """It holds no examples, so lessons and users can share it."""

    def __init__(self, model: FilePath = SHIPPED_WEIGHTS, device: str | None = None) -> None:
        self.name, self.network, self.thresholds, self.reader = load_dgpmn(model)
        make_ready(self.network.backbone, device)
        self.network.requires_grad_(False)
        # GPyTorch caches its factorisations on the module.
        self._lock = threading.Lock()
        self._supports = WeakKeyDictionary[Drawing, Tensor]()
        self._queries = WeakKeyDictionary[Drawing, Query]()

    def read(self, path: FilePath) -> Drawing:
        """A file as this model's training read its own: as a drawing, or as a photograph."""
        return read_photo(path) if self.network.design.channels == 3 else read_drawing(path)

    def describe(self, drawings: Sequence[Drawing] | Tensor, views: int | None = None) -> Tensor:
        """The CNN's `(n, views, features)`."""
        inks = drawings if isinstance(drawings, Tensor) else torch.from_numpy(stack_inks([one.ink for one in drawings]))
        if inks.shape[1] != self.network.design.channels:
            raise StaffroomError("A model of drawings cannot compare photographs, nor a model of photographs drawings.")
        return self.network.backbone.describe(inks, views or self.network.design.views)

    def embed(self, features: Tensor, *, as_query: bool) -> Tensor:
        """Through the query's or the support's deep GP, to unit vectors."""
        gp = self.network.query_gp if as_query else self.network.support_gp
        with self._lock:
            return embedded(gp, features)

    def query(self, drawing: Drawing) -> Query:
        if drawing not in self._queries:
            features = self.describe([drawing])
            with self._lock:
                self._queries[drawing] = Query(features, *self.network.query_gp.moments(features))
        return self._queries[drawing]

    def draws(self, drawing: Drawing, count: int) -> Tensor:
        """What the query's deep GP might make of a drawing, as unit vectors. They are the same each time."""
        _, mean, variance = self.query(drawing)
        chance = torch.randn(count, *mean.shape[1:], generator=torch.Generator().manual_seed(0))
        return unit_length(mean + variance.sqrt() * chance)

    def support(self, drawings: Sequence[Drawing]) -> Tensor:
        """Embedded as examples. Each is remembered while it lives, so a lesson grows at the cost of what is new."""
        if new := [drawing for drawing in drawings if drawing not in self._supports]:
            vectors = self.embed(self.describe(new), as_query=False)
            self._supports.update((drawing, vector.clone()) for drawing, vector in zip(new, vectors, strict=True))
        return torch.stack([self._supports[drawing] for drawing in drawings])

    @cached_property
    def scribbles(self) -> Tensor | None:
        """What tangles and aimless wandering look like as examples, to a model that can refuse drawings."""
        if not self.thresholds or self.network.design.channels != 1:
            return None
        random = np.random.default_rng(0)
        tangles = [CANVAS_SPACE * Scribe(random).write("scribble")[0] for _ in range(_SCRIBBLES)]
        walks = [random.normal(0, CANVAS_SPACE, (random.integers(25, 90), 2)).cumsum(0) for _ in range(_SCRIBBLES)]
        vectors = self.support([Drawing.from_strokes([stroke]) for kind in (tangles, walks) for stroke in kind])
        return functional.normalize(vectors.view(2, _SCRIBBLES, -1).sum(1))

    def rivals(self, features: Tensor, queries: Tensor) -> Tensor:
        """How close each query must be to a class, so as not to be a scribble or another music symbol."""
        if self.scribbles is None:
            return queries.new_full((len(queries),), -1)
        least = (queries @ self.scribbles.T).amax(1)
        if not self.reader or features.shape[1] < READER_VIEWS:
            return least
        known = (unit_length(features[:, :READER_VIEWS]) @ self.reader.centres.T).amax(1)
        return least.maximum(_SHARE_OF_A_KNOWN_SIGN * known)

    def threshold(self, shots: int) -> float:
        """The least closeness to a class of so many examples that still gets an answer."""
        return self.thresholds[min(shots, len(self.thresholds)) - 1] if self.thresholds else -1.0


@once
def shipped_recogniser() -> Recogniser:
    return Recogniser()


def load_dgpmn(path: FilePath) -> tuple[str, DGPMN, list[float], SignReader | None]:
    """The model's name, its network, its thresholds, and its reader of music if it has one."""
    file = load_model(path, KIND)
    network = DGPMN(Design(**file.settings["design"]) if "design" in file.settings else UNSTATED_DESIGN)
    own = {
        name.removeprefix(_READER): file.tensors.pop(name) for name in list(file.tensors) if name.startswith(_READER)
    }
    reader = SignReader(network.backbone.features).eval().requires_grad_(False) if own else None
    if reader:
        reader.load_state_dict(own)
    return file.name, file.fill(network), file.settings.get("thresholds", []), reader


def save_dgpmn(path: Path, network: DGPMN, thresholds: list[float], reader: SignReader | None) -> None:
    tensors = network.state_dict() | (reader.state_dict(prefix=_READER) if reader else {})
    save_model(path, KIND, tensors, {"design": asdict(network.design), "thresholds": thresholds})
