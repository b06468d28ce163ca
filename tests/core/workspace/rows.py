"""A page with a row of notes, each with a sharp, and a model that says of it whatever a test wants."""

from dataclasses import replace
from itertools import count, zip_longest

import numpy as np

from staffroom.core.annotation.edits import Edit
from staffroom.core.annotation.labels import VERIFIED, standing_labels
from staffroom.core.scores.symbols import Box, Symbol
from tests.helpers import encoded

NOTES = range(5)
FATES = ("found", "moved", "suspected", "missed", "a sharp")
"""What a model can make of a note head."""

_COPIES = count(1)


def sharp_box(note):
    return Box(100 * note + 20, 40, 18, 56)


def head_box(note, shift=0):
    return Box(100 * note + 45, 58 + shift, 24, 20)


class Row:
    """Anna makes the main review, and Bo a blind one."""

    def __init__(self, workspace, detection):
        self.workspace, self._detection = workspace, detection
        picture = encoded(np.full((200, 600), 255, np.uint8), "PNG", dpi=(next(_COPIES),) * 2)
        [self.page] = workspace.library.add_upload("row.png", picture)
        self.run([])

    def detection(self, fates):
        boxed, suspected = [], []
        for note, fate in zip_longest(NOTES, fates, fillvalue="found"):
            head = Symbol(
                2 * note, "sharp" if fate == "a sharp" else "note_head", head_box(note, 8 * (fate == "moved"))
            )
            {"suspected": suspected, "missed": []}.get(fate, boxed).append(head)
            link = head.id if fate in ("found", "moved") else None
            boxed.append(Symbol(2 * note + 1, "sharp", sharp_box(note), note_head=link))
        return replace(self._detection, symbols=tuple(boxed), suspected=tuple(suspected))

    def run(self, fates):
        """A model's run in which the first note heads have these fates."""
        self.workspace.labels.propose(self.page, self.detection(fates))

    def decide(self, symbol, state="accepted", blind=False):
        self.workspace.labels.record(self.page, [Edit(symbol, state)], "Bo" if blind else "Anna", blind=blind)

    def labels(self, blind=False):
        return {each.symbol.id: each for each in self.workspace.labels.review(self.page, "Bo" if blind else "").labels}

    def sharp(self, note, blind=False):
        return next(each for each in self.labels(blind).values() if each.symbol.box == sharp_box(note))

    def head(self, note, blind=False):
        heads = (each for each in self.labels(blind).values() if not each.symbol.is_accidental)
        return next((each for each in heads if each.symbol.box.x == head_box(note).x), None)

    def verified_links(self):
        """For each verified accidental's id, its note head's box."""
        labels = {each.symbol.id: each for each in standing_labels([*self.labels().values()])}
        return {
            number: labels[each.symbol.note_head].symbol.box
            for number, each in labels.items()
            if each.state in VERIFIED and each.symbol.note_head is not None
        }
