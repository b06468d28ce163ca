"""A trained network of Hattori's, read from its file and ready to identify pages."""

from collections.abc import Sequence

import numpy as np

from staffroom.core.files import FilePath
from staffroom.core.runtime.inference import make_ready
from staffroom.core.runtime.model_files import load_model
from staffroom.core.scores.page import Page
from staffroom.core.writers.attribution.attribution import Attribution
from staffroom.core.writers.hattori.check import HattoriCheck
from staffroom.core.writers.hattori.network import KIND, HattoriNetwork, logits_of, majority
from staffroom.core.writers.hattori.windows import WriterPatches, page_patches
from staffroom.core.writers.reasons import Unnamed
from staffroom.core.writers.verdict import Rank, Vote

_UNCHECKED = "This network's file records no check on patches kept out of training, so it may have learnt nothing."


class HattoriModel:
    """A trained network of Hattori's, which identifies pages among the hands that it was trained on."""

    def __init__(self, model: FilePath, device: str | None = None) -> None:
        file = load_model(model, KIND)
        self.name = file.name
        self.writers: list[str] = file.classes
        self.curves: dict[str, list[tuple[int, float]]] = file.settings["curves"]
        self.pages: dict[str, list[int]] = file.settings["pages"]
        """The ids of each hand's pages, if it was trained in a workspace."""
        self.check = HattoriCheck(*file.settings["check"]) if file.settings["check"] else None
        """None if it was trained on every patch."""
        self._network = make_ready(file.fill(HattoriNetwork(len(self.writers))), device)

    def check_on(self, pages: Sequence[WriterPatches]) -> HattoriCheck:
        """How well the network names the writers of these patches."""
        return HattoriCheck.of(self._network, self.writers, pages)

    def identify(self, page: Page) -> Attribution:
        """Say who wrote a page, by the votes of its patches. If it has writing, one of the hands is always named."""
        patches, boxes = page_patches(page)
        if not boxes:
            return Attribution(page=page, model=self.name, reason=page.analyse().reason or Unnamed.TOO_LITTLE)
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
