"""A trained encoder: its network, its whitening, and what its similarities mean."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from staffroom.core.caching import once
from staffroom.core.errors import UnusableFileError
from staffroom.core.files import FilePath
from staffroom.core.scores.page import Page
from staffroom.core.training.inference import make_ready
from staffroom.core.training.model_files import load_model
from staffroom.core.training.threads import map_overlapping
from staffroom.core.writers.confidence import Calibration
from staffroom.core.writers.encoder import KIND, EncoderNetwork
from staffroom.core.writers.patches import Emphasis, Patches, read_patches
from staffroom.core.writers.whitening import Whitening

SHIPPED_WEIGHTS = Path(__file__).parent / "weights" / "encoder.safetensors"

_ENOUGH_CELLS = 200


class Encoder:
    def __init__(self, model: FilePath = SHIPPED_WEIGHTS, device: str | None = None) -> None:
        file = load_model(model, KIND)
        self.name = file.name
        self.trained_on = frozenset(file.settings["writers"])
        self.calibration = Calibration(*file.settings["calibration"])
        self._emphasis = Emphasis(*file.settings.get("emphasis", ()))
        stored = [name for name in Whitening._fields if name in file.tensors]
        self._whitening = Whitening(*(file.tensors.pop(name).float().numpy() for name in stored))
        self._network = make_ready(file.fill(EncoderNetwork(smooth="smooth" in file.settings)), device)

    def describe(self, page: Page) -> Patches:
        return replace(self._whitening.apply(read_patches(self._network, page)), emphasis=self._emphasis)

    def describe_all(self, pages: Iterable[Page]) -> Iterator[tuple[str, Patches]]:
        """With their titles. Only a few pages are in memory at once."""
        return map_overlapping(lambda page: (f"{page.file}, page {page.number}", self.describe(page)), pages)

    def hands_on(self, patches: Patches) -> list[Patches]:
        """The two halves of a spread if they are clearly in different hands, else the page as a whole."""
        if len(halves := patches.by_half()) == 2 and (amount := min(half.amount for half in halves)) >= _ENOUGH_CELLS:
            similarity = np.array([halves[0].probe @ halves[1].descriptor])
            if self.calibration.log_ratios(similarity, amount)[0] < 0:
                return halves
        return [patches]

    def require_one_hand(self, name: str, patches: Patches) -> None:
        if len(self.hands_on(patches)) > 1:
            raise UnusableFileError(
                name, "the halves of this spread are in different hands; save each as a file of its own"
            )


@once
def shipped_encoder() -> Encoder:
    return Encoder()
