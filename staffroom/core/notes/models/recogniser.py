"""A trained DGPMN that is ready for use, and reading and writing its model file."""

import threading
from collections.abc import Sequence
from dataclasses import asdict
from functools import cached_property, lru_cache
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
from staffroom.core.notes.datasets.signs import SIGN_NAMES
from staffroom.core.notes.ink.drawing import Drawing, read_drawing, read_photo, stack_inks
from staffroom.core.notes.ink.strokes import CANVAS_SPACE
from staffroom.core.notes.models.backbones import unit_length
from staffroom.core.notes.models.dgpmn import DGPMN, KIND, Design, embedded
from staffroom.core.notes.models.sign_reader import READER_VIEWS, SignReader
from staffroom.core.runtime.caching import once
from staffroom.core.runtime.inference import make_ready
from staffroom.core.runtime.model_files import load_model, save_model

SHIPPED_WEIGHTS = Path(__file__).parents[1] / "weights" / "dgpmn.safetensors"

_READER = "reader."
_QUERIES_REMEMBERED = 64
"""An answer and its uncertainty need the same query, and a whole class may be drawing at once."""
_SCRIBBLES = 16
"""Generated scribbles of each kind, whose mean stands for that kind. A judgement, not a measurement."""
_SHARE_OF_A_KNOWN_SIGN = 0.45
"""A drawing's cosine to a class must reach this share of its cosine to the nearest built-in music symbol.

Chosen on HOMUS's writers 61 to 70.
"""


class EmbeddedQuery(NamedTuple):
    """A drawing's CNN features, and what the query's deep GP makes of them. Each is `(1, views, features)`."""

    features: Tensor
    mean: Tensor
    variance: Tensor


class Recogniser:
    """A trained DGPMN, which turns drawings into vectors that lie close together if the drawings are alike.

    It is taught no classes, so lessons and users can share it.
    """

    def __init__(self, model: FilePath = SHIPPED_WEIGHTS, device: str | None = None) -> None:
        self.name, self.network, self.thresholds, self.reader = load_dgpmn(model)
        make_ready(self.network.backbone, device)
        self.network.requires_grad_(False)
        # GPyTorch caches its factorisations on the module.
        self._lock = threading.Lock()
        # `functools` remembers call by call, but new examples must go through the network together to be fast.
        self._supports = WeakKeyDictionary[Drawing, Tensor]()
        self._embedded_query = lru_cache(_QUERIES_REMEMBERED)(self._embed_query)

    def read(self, path: FilePath) -> Drawing:
        """Read a file as this model's training read its own: as a drawing, or as a photograph."""
        return read_photo(path) if self.network.design.takes_photos else read_drawing(path)

    def describe(self, drawings: Sequence[Drawing] | Tensor, views: int | None = None) -> Tensor:
        """The CNN's `(n, views, features)` of drawings, or of their stacked inks `(n, channels, SIDE, SIDE)`."""
        inks = drawings if isinstance(drawings, Tensor) else torch.from_numpy(stack_inks([one.ink for one in drawings]))
        if inks.shape[1] != self.network.design.channels:
            raise StaffroomError("A model of drawings cannot compare photographs, nor a model of photographs drawings.")
        return self.network.backbone.describe(inks, views or self.network.design.views)

    def embed(self, features: Tensor, *, as_query: bool) -> Tensor:
        """Send `(n, views, features)` through the query's or the support's deep GP, to `n` unit vectors."""
        gp = self.network.query_gp if as_query else self.network.support_gp
        with self._lock:
            return embedded(gp, features)

    def query(self, drawing: Drawing) -> EmbeddedQuery:
        """A drawing as the network sees it when asked to name it. The latest few are remembered."""
        return self._embedded_query(drawing)

    def _embed_query(self, drawing: Drawing) -> EmbeddedQuery:
        features = self.describe([drawing])
        with self._lock:
            return EmbeddedQuery(features, *self.network.query_gp.moments(features))

    def draws(self, drawing: Drawing, count: int) -> Tensor:
        """`count` samples of what the query's deep GP makes of a drawing, as unit vectors, the same each time."""
        _, mean, variance = self.query(drawing)
        chance = torch.randn(count, *mean.shape[1:], generator=torch.Generator().manual_seed(0))
        return unit_length(mean + variance.sqrt() * chance)

    def support(self, drawings: Sequence[Drawing]) -> Tensor:
        """Drawings as examples of a lesson: `(n, views * features)` unit vectors.

        Each is remembered as long as its drawing exists, so adding to a lesson costs only what is new.
        """
        if new := [drawing for drawing in drawings if drawing not in self._supports]:
            vectors = self.embed(self.describe(new), as_query=False)
            self._supports.update((drawing, vector.clone()) for drawing, vector in zip(new, vectors, strict=True))
        return torch.stack([self._supports[drawing] for drawing in drawings])

    @cached_property
    def scribbles(self) -> Tensor | None:
        """Unit vectors of two kinds of scribble, a tangle and aimless wandering. None if the model never refuses."""
        if not self.thresholds or self.network.design.takes_photos:
            return None
        random = np.random.default_rng(0)
        tangles = [CANVAS_SPACE * Scribe(random).write("scribble")[0] for _ in range(_SCRIBBLES)]
        walks = [random.normal(0, CANVAS_SPACE, (random.integers(25, 90), 2)).cumsum(0) for _ in range(_SCRIBBLES)]
        vectors = self.support([Drawing.from_strokes([stroke]) for kind in (tangles, walks) for stroke in kind])
        return functional.normalize(vectors.view(2, _SCRIBBLES, -1).sum(1))

    def rivals(self, features: Tensor, queries: Tensor) -> Tensor:
        """For each query, the cosine to a class below which it is more likely a scribble or an untaught music symbol.

        `features` are the CNN's `(n, views, features)`, and `queries` the same drawings embedded. The result is `(n,)`.
        """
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
    """The recogniser that comes with Staffroom, loaded once."""
    return Recogniser()


def load_dgpmn(path: FilePath) -> tuple[str, DGPMN, list[float], SignReader | None]:
    """Read a model file: its name, its network, its thresholds, and its reader of melodies if it has one."""
    file = load_model(path, KIND)
    network = DGPMN(Design(**file.settings["design"]))
    own = {
        name.removeprefix(_READER): file.tensors.pop(name) for name in list(file.tensors) if name.startswith(_READER)
    }
    reader = SignReader(network.backbone.features).eval().requires_grad_(False) if file.classes else None
    if reader:
        file.require_classes(SIGN_NAMES)
        reader.load_state_dict(own)
    return file.name, file.fill(network), file.settings["thresholds"], reader


def save_dgpmn(path: Path, network: DGPMN, thresholds: list[float], reader: SignReader | None) -> None:
    """Write the model file that `load_dgpmn` reads."""
    tensors = network.state_dict() | (reader.state_dict(prefix=_READER) if reader else {})
    settings = {"design": asdict(network.design), "thresholds": thresholds}
    save_model(path, KIND, tensors, settings, classes=SIGN_NAMES if reader else ())
