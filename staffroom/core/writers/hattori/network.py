"""Hattori, Gutoski, Aquino and Lopes's patch-based CNN, which is trained on the very hands that it is to tell apart."""

import math
from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from staffroom.core.files import FilePath
from staffroom.core.runtime.devices import device_of, mixed_precision, taking_turns
from staffroom.core.runtime.inference import make_ready
from staffroom.core.runtime.layers import image_batch
from staffroom.core.runtime.model_files import load_model
from staffroom.core.scores.analysis import staff_removal
from staffroom.core.scores.io.images import Grey
from staffroom.core.scores.page import Page
from staffroom.core.scores.symbols import Box
from staffroom.core.text import counted
from staffroom.core.writers.attribution.attribution import Attribution, Rank, Vote, per_cent
from staffroom.core.writers.encoder.patches import TOO_LITTLE

KIND = "hattori"
WINDOW, STRIDE, SIDE = 200, 100, 100
LEAST_INK = 0.05

WriterPatches = tuple[str, NDArray[np.uint8]]
"""A page's writer and its patches."""

_BATCH = 256
_KEPT_BACK = 0.2
_LEAST_LEAD = 0.15
_UNCHECKED = "This network's file records no check on patches kept out of training, so it may have learnt nothing."


class ResponseNorm(nn.Module):
    """Local response normalisation: x / (1 + 0.0001 / 5 · Σ x²)^0.75, summed over five neighbouring channels."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        # As a 1×1 convolution it runs several times faster than torch's own.
        band = torch.ones(channels, channels).triu(-2).tril(2) * 1e-4 / 5
        self.band: Tensor
        self.register_buffer("band", band[..., None, None], persistent=False)

    def forward(self, values: Tensor) -> Tensor:
        return values * torch.exp(-0.75 * functional.conv2d(values.square(), self.band).log1p())


class HattoriNetwork(nn.Sequential):
    """The paper gives the layers' order; their sizes are those of Levi and Hassner, whom it follows."""

    def __init__(self, writers: int) -> None:
        stages = [nn.Conv2d(1, 96, 7, 4), nn.Conv2d(96, 256, 5, padding=2), nn.Conv2d(256, 384, 3, padding=1)]
        super().__init__(
            *(
                nn.Sequential(stage, nn.ReLU(), nn.MaxPool2d(3, 2, ceil_mode=True), ResponseNorm(stage.out_channels))
                for stage in stages
            ),
            nn.Flatten(),
            *(nn.Sequential(nn.Linear(inputs, 512), nn.ReLU(), nn.Dropout(0.5)) for inputs in (384 * 3 * 3, 512)),
            nn.Linear(512, writers),
        )
        for layer in self.modules():
            if isinstance(layer, nn.Conv2d | nn.Linear) and layer.bias is not None:
                nn.init.xavier_uniform_(layer.weight)
                nn.init.zeros_(layer.bias)


def cut_patches(ink: Grey) -> tuple[NDArray[np.uint8], NDArray[np.float64]]:
    """From a page without staves: each window with over 5% of ink, halved in size, and its centre."""
    ink = np.pad(ink > 127, [(0, max(WINDOW - side, side % 2)) for side in ink.shape]).astype(np.uint8)
    halved = ((ink[::2, ::2] + ink[1::2, ::2] + ink[::2, 1::2] + ink[1::2, 1::2]) * 63.75).astype(np.uint8)
    windows = np.lib.stride_tricks.sliding_window_view(halved, (SIDE, SIDE))[:: STRIDE // 2, :: STRIDE // 2]
    rows, columns = np.nonzero(windows.mean((2, 3)) > 255 * LEAST_INK)
    return windows[rows, columns], np.asarray(np.column_stack([columns, rows]) * STRIDE + WINDOW / 2, np.float64)


def page_patches(page: Page) -> tuple[NDArray[np.uint8], list[Box]]:
    """Of any scan: brought to the paper's resolution, and rid of its staves."""
    patches, _, boxes = _cut_page(page)
    return patches, boxes


def split_patches(page: Page) -> tuple[NDArray[np.uint8], NDArray[np.uint8]]:
    """The page's patches to train on, and those to check on."""
    patches, centres, _ = _cut_page(page)
    trained, checked = keep_back(centres)
    return patches[trained], patches[checked]


def keep_back(centres: NDArray[np.float64]) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    """Which patches train and which check: the lowest fifth check, and those that overlap them do neither.

    The split depends on the page alone, so an earlier network has not seen the patches that check a later one.
    A page that is too low to be split only trains.
    """
    heights = centres[:, 1]
    edge = np.quantile(heights, 1 - _KEPT_BACK, method="higher") if len(heights) else 0
    if (trained := heights <= edge - WINDOW).any():
        return trained, heights >= edge
    return ~trained, trained


def _cut_page(page: Page) -> tuple[NDArray[np.uint8], NDArray[np.float64], list[Box]]:
    analysis = page.analyse()
    if not (analysis.notation and analysis.staff_space):
        return np.zeros((0, SIDE, SIDE), np.uint8), np.zeros((0, 2)), []
    view = page.view(staff_removal.REMOVAL_SPACE)
    patches, centres = cut_patches(staff_removal.shipped_remover().remove(view.ink) if analysis.staves else view.ink)
    return patches, centres, view.page_boxes(centres, np.full_like(centres, WINDOW))


@taking_turns()
@torch.inference_mode()
def logits_of(network: nn.Module, patches: NDArray[np.uint8]) -> Tensor:
    device = device_of(network)
    with mixed_precision(device):
        batches = (
            np.divide(patches[start : start + _BATCH], 255, dtype=np.float32)
            for start in range(0, len(patches), _BATCH)
        )
        return torch.cat([network(image_batch(batch, device)).float().cpu() for batch in batches])


def majority(logits: Tensor) -> tuple[list[int], list[int]]:
    """Each patch's vote, and the writers from most votes to fewest. The summed probabilities break ties."""
    votes = logits.argmax(1)
    counts = votes.bincount(minlength=logits.shape[1]) + logits.softmax(1).mean(0) / 2
    return votes.tolist(), counts.argsort(descending=True).tolist()


class Check(NamedTuple):
    """How a network did on patches that were kept out of its training."""

    patches: int
    hands: int
    """Those that had such patches."""
    accuracy: float
    """The share of a hand's patches that get its name, averaged over the hands, so that one name for all is chance."""
    recognised: int
    """The hands that win the vote of their own patches."""

    @classmethod
    def of(cls, network: nn.Module, writers: Sequence[str], pages: Sequence[WriterPatches]) -> Check:
        """`writers` are the network's. The patches of any other hand count as wrong."""
        logits: dict[str, list[Tensor]] = {}
        for writer, patches in pages:
            if len(patches):
                logits.setdefault(writer, []).append(logits_of(network, patches))
        shares, recognised = [], 0
        for writer, own in logits.items():
            votes, order = majority(torch.cat(own))
            shares.append(fmean(writers[vote] == writer for vote in votes))
            recognised += writers[order[0]] == writer
        return cls(sum(len(patches) for _, patches in pages), len(logits), fmean(shares or [0]), recognised)

    @property
    def has_learnt(self) -> bool:
        """Whether it tells hands apart, by more than luck could on this few patches."""
        if self.recognised < 2:
            return False
        chance = 1 / self.hands
        # Neighbouring patches overlap, so two count as one trial.
        luck = 2 * math.sqrt(chance * (1 - chance) / (self.patches / 2))
        return self.accuracy - chance >= max(luck, min(_LEAST_LEAD, 2 * chance))

    def summary(self) -> str:
        if self.hands < 2:
            return "Hattori's network could not be checked: the pages have too little writing to keep any back."
        learnt = f"has learnt {self.recognised} of {self.hands} hands" if self.has_learnt else "is close to guessing"
        return (
            f"Hattori's network {learnt}. Of {counted(self.patches, 'patch')} kept out of training it names "
            f"{per_cent(self.accuracy)} rightly, where guessing gets {per_cent(1 / self.hands)}."
        )

    def caution(self) -> str:
        """For whoever reads one of the network's answers."""
        if self.has_learnt:
            return f"{self.summary()} They come from the training pages, so expect less on other manuscripts."
        return f"Do not rely on this answer. {self.summary()}"


class HattoriModel:
    """A trained network, which names one of its hands for any page."""

    def __init__(self, model: FilePath, device: str | None = None) -> None:
        file = load_model(model, KIND)
        self.name = file.name
        self.writers: list[str] = file.settings["writers"]
        self.curves: dict[str, list[tuple[int, float]]] = file.settings["curves"]
        self.pages: dict[str, list[int]] = file.settings["pages"]
        """Each hand's pages, if it was trained in a workspace."""
        self.check = Check(*file.settings["check"]) if file.settings.get("check") else None
        """None if it was trained on every patch."""
        self._network = make_ready(file.fill(HattoriNetwork(len(self.writers))), device)

    def check_on(self, pages: Sequence[WriterPatches]) -> Check:
        return Check.of(self._network, self.writers, pages)

    def identify(self, page: Page) -> Attribution:
        """It always names one of its writers."""
        patches, boxes = page_patches(page)
        if not boxes:
            return Attribution(page=page, model=self.name, reason=page.analyse().reason or TOO_LITTLE)
        votes, order = majority(logits_of(self._network, patches))
        counts = np.bincount(votes, minlength=len(self.writers)).tolist()
        return Attribution(
            writer=self.writers[order[0]],
            ranking=tuple(
                Rank(self.writers[hand], counts[hand], round(counts[hand] / len(votes), 4)) for hand in order
            ),
            patches=tuple(Vote(box, self.writers[hand]) for box, hand in zip(boxes, votes, strict=True)),
            contributions=np.asarray(np.equal.outer(votes, order) / len(votes), np.float32),
            page=page,
            model=self.name,
            notes=(self.check.caution() if self.check else _UNCHECKED,),
        )
