"""A trained encoder: its network, its whitening, and what its similarities mean."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from staffroom.core.errors import OnError, UnusableFileError, raise_error
from staffroom.core.files import FilePath
from staffroom.core.runtime.caching import once
from staffroom.core.runtime.inference import make_ready
from staffroom.core.runtime.model_files import ModelFile, load_model
from staffroom.core.runtime.out_of_memory import OutOfMemoryError, retrying_alone, unless_out_of_memory
from staffroom.core.runtime.threads import map_overlapping
from staffroom.core.scores.page import Page
from staffroom.core.writers.attribution.confidence import Calibration
from staffroom.core.writers.encoder.network import KIND, EncoderNetwork
from staffroom.core.writers.encoder.patches import Emphasis, Patches, read_patches
from staffroom.core.writers.encoder.whitening import Whitening

SHIPPED_WEIGHTS = Path(__file__).parents[1] / "weights" / "encoder.safetensors"

_ENOUGH_CELLS = 200


class Encoder:
    """Describes the hand of a page, and knows what the similarity of two descriptions means."""

    def __init__(self, model: FilePath = SHIPPED_WEIGHTS, device: str | None = None) -> None:
        file = load_model(model, KIND)
        self.name = file.name
        self.trained_on = frozenset(file.settings["writers"])
        self.archive_hands = frozenset(file.settings.get("hands", ()))
        """The names of the folders that it trained on, as `trained_on` has the numbers of CVC-MUSCIMA's writers."""
        self.calibration = Calibration(*file.settings["calibration"])
        self.emphasis = Emphasis(*file.settings.get("emphasis", ()))
        parts = (file.tensors[name].float().numpy() for name in Whitening._fields if name in file.tensors)
        self._whitening = Whitening(*parts)
        self._network = make_ready(network_of(file), device)

    def describe(self, page: Page) -> Patches:
        return replace(self._whitening.apply(read_patches(self._network, page)), emphasis=self.emphasis)

    def describe_all(self, pages: Iterable[Page], on_error: OnError = raise_error) -> Iterator[tuple[str, Patches]]:
        """With their titles. Only a few pages are in memory at once, and `on_error` hears of one that does not fit."""

        def titled(page: Page) -> tuple[str, Patches] | OutOfMemoryError:
            title = f"{page.file}, page {page.number}"
            return unless_out_of_memory(lambda: (title, self.describe(page)), page.file, page.number)

        for outcome in retrying_alone(lambda some: map_overlapping(titled, some), pages):
            if isinstance(outcome, OutOfMemoryError):
                on_error(outcome)
            else:
                yield outcome

    def hands_on(self, patches: Patches) -> list[Patches]:
        """The two halves of a spread if they are clearly in different hands, else the page as a whole."""
        if len(halves := patches.by_half()) == 2:
            amount, similarity = min(half.amount for half in halves), halves[0].probe @ halves[1].descriptor
            if amount >= _ENOUGH_CELLS and self.calibration.log_ratios(similarity, amount) < 0:
                return halves
        return [patches]

    def require_one_hand(self, name: str, patches: Patches) -> None:
        if len(self.hands_on(patches)) > 1:
            raise UnusableFileError(
                name, "the halves of this spread are in different hands; save each as a file of its own"
            )


def network_of(file: ModelFile) -> EncoderNetwork:
    weights = {name: tensor for name, tensor in file.tensors.items() if name not in Whitening._fields}
    return replace(file, tensors=weights).fill(EncoderNetwork(smooth=file.settings.get("smooth", False)))


@once
def shipped_encoder() -> Encoder:
    return Encoder()
