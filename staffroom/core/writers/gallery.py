"""Known hands, and identifying a page among them."""

from collections.abc import Iterable

import numpy as np

from staffroom.core.errors import StaffroomError, UnusableFileError
from staffroom.core.scores.page import Page
from staffroom.core.text import clean_name
from staffroom.core.writers.attribution import Attribution, Rank, Vote
from staffroom.core.writers.patches import Encoder, Patches, Vectors, shipped_encoder

NO_HANDS = "No hand is enrolled."
NONE_OF_THESE = "No enrolled hand is close enough. If you expect one of them, enrol more of its pages."


class Gallery:
    """A hand is the mean direction of its pages' descriptors, so enrolling needs no training."""

    def __init__(self, encoder: Encoder | None = None) -> None:
        self.encoder = encoder or shipped_encoder()
        self._sums: dict[str, Vectors] = {}

    def enrol(self, name: str, pages: Page | Iterable[Page]) -> None:
        """Add pages to a hand. Pages without music are passed over, unless there is no other."""
        described = [
            (page.file, self.encoder.describe(page)) for page in ([pages] if isinstance(pages, Page) else pages)
        ]
        if not described:
            raise StaffroomError("A hand needs at least one page.")
        if all(patches.reason for _, patches in described):
            raise UnusableFileError(described[0][0], str(described[0][1].reason))
        for _, patches in described:
            if not patches.reason:
                self.add(name, patches.descriptor)

    def add(self, name: str, descriptor: Vectors) -> None:
        """Add a page that this gallery's encoder has already described."""
        name = clean_name(name)
        self._sums[name] = self._sums[name] + descriptor if name in self._sums else descriptor

    def identify(self, page: Page) -> Attribution:
        patches = self.encoder.describe(page)
        if patches.reason or not self._sums:
            return Attribution(page, self.encoder.name, reason=patches.reason or NO_HANDS)
        ranking, votes = self.poll(patches)
        if ranking[0].score < self.encoder.threshold:
            return Attribution(page, self.encoder.name, None, ranking, votes, NONE_OF_THESE)
        return Attribution(page, self.encoder.name, ranking[0].writer, ranking, votes)

    def poll(self, patches: Patches) -> tuple[tuple[Rank, ...], tuple[Vote, ...]]:
        """Each patch votes for the hand to which it contributes most. The summed contributions rank the hands."""
        names, hands = list(self._sums), np.stack(list(self._sums.values()))
        contributions = patches.vectors @ hands.T / np.linalg.norm(hands, axis=1)
        choices, scores = contributions.argmax(1), contributions.sum(0)
        votes = np.bincount(choices, minlength=len(names))
        ranking = tuple(
            Rank(names[hand], int(votes[hand]), round(float(scores[hand]), 4)) for hand in np.argsort(-scores)
        )
        return ranking, tuple(Vote(box, names[hand]) for box, hand in zip(patches.boxes, choices, strict=True))
