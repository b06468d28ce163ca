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
from staffroom.core.writers.encoder.calibration import Calibration
from staffroom.core.writers.encoder.network import KIND, EncoderNetwork
from staffroom.core.writers.encoder.patch_reading import read_patches
from staffroom.core.writers.encoder.patches import Emphasis, Patches
from staffroom.core.writers.encoder.whitening import Whitening

SHIPPED_WEIGHTS = Path(__file__).parents[1] / "weights" / "encoder.safetensors"

_ENOUGH_CELLS = 200
"""The writing that each half of a spread needs before it can be called another hand. It is a judgement."""


class Encoder:
    """Describes the hand of a page, and knows what the similarity of two descriptions means."""

    def __init__(self, model: FilePath = SHIPPED_WEIGHTS, device: str | None = None) -> None:
        file = load_model(model, KIND)
        self.name = file.name
        self.trained_on = frozenset(file.settings["writers"])
        """The numbers of the writers of CVC-MUSCIMA that it was trained on."""
        self.archive_hands = frozenset(file.settings["hands"])
        """The names of the archive's hands that it was fitted to."""
        self.calibration = Calibration(*file.settings["calibration"])
        self.emphasis = Emphasis(*file.settings["emphasis"])
        parts = (file.tensors[name].float().numpy() for name in file.settings["whitening"])
        self._whitening = Whitening(*parts)
        self._network = make_ready(network_of(file), device)

    def describe(self, page: Page) -> Patches:
        """The page's handwriting, patch by patch. If there is none, the result is empty and has a `reason`."""
        return replace(self._whitening.apply(read_patches(self._network, page)), emphasis=self.emphasis)

    def describe_all(self, pages: Iterable[Page], on_error: OnError = raise_error) -> Iterator[tuple[str, Patches]]:
        """Describe many pages, and yield each one's title and patches.

        Only a few pages are in memory at once, and `on_error` hears of one that does not fit.
        """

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
        if halves := patches.spread_halves:
            amount, similarity = min(half.amount for half in halves), halves[0].probe @ halves[1].descriptor
            if amount >= _ENOUGH_CELLS and self.calibration.log_ratios(similarity, amount) < 0:
                return list(halves)
        return [patches]

    def require_one_hand(self, name: str, patches: Patches) -> None:
        """Refuse a spread whose halves are in different hands. `name` is what the error calls it."""
        if len(self.hands_on(patches)) > 1:
            raise UnusableFileError(
                name, "the halves of this spread are in different hands; save each as a file of its own"
            )


def network_of(file: ModelFile) -> EncoderNetwork:
    """The network of an encoder's model file, without its whitening."""
    weights = {name: tensor for name, tensor in file.tensors.items() if name not in Whitening._fields}
    return replace(file, tensors=weights).fill(EncoderNetwork(smooth=file.settings["smooth"]))


@once
def shipped_encoder() -> Encoder:
    """The encoder that comes with Staffroom, loaded on first use."""
    return Encoder()
