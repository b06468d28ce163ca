"""A workspace's verified boxes as pages to train and measure on."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from staffroom.core.accidentals.anchored.examples import Examples, page_examples, stack
from staffroom.core.accidentals.finder.linking import likely_note_head
from staffroom.core.annotation.labels import (
    DECIDED,
    FIRST_ADDED_ID,
    REJECTED,
    VERIFIED,
    Label,
    standing_labels,
)
from staffroom.core.music.vocabulary import ACCIDENTAL_KIND, STANDARD
from staffroom.core.scores.datasets.labelled import TRAINING_PAGE_SPACE, LabelledPage, training_view
from staffroom.core.scores.page import STAFF_SPACE_RANGE, Page
from staffroom.core.scores.symbols import Symbol
from staffroom.core.workspace.review.label_store import Review
from staffroom.core.workspace.review.overview import PageProgress
from staffroom.core.workspace.workspace import Workspace

_HEAD_HEIGHT, _SIGN_HEIGHT = 1.05, 2.7
"""Rough heights in staff spaces, which give the scale of a page on which none could be measured. A judgement."""
_PLAIN_LINK_REACH = 2
"""How badly a note head may fit, as `likely_note_head` counts it, for a guessed link to be trained on. A judgement."""


@dataclass(frozen=True)
class VerifiedPage:
    """A page's pixels together with what people have decided on it."""

    page: Page
    review: Review

    @classmethod
    def load(cls, workspace: Workspace, progress: PageProgress) -> VerifiedPage:
        """Read a page and its labels. If it shows no staff space, that is estimated from the sizes of the boxes."""
        page, review = workspace.library.read(progress.page), workspace.labels.review(progress.page)
        if not page.analyse().staff_space:
            heights = [
                each.symbol.box.height / (_HEAD_HEIGHT if each.symbol.is_head else _SIGN_HEIGHT)
                for each in review.labels
            ]
            page = replace(page, given_staff_space=float(np.clip(np.median(heights), *STAFF_SPACE_RANGE)))
        if any(sign.retired for sign in workspace.vocabulary if sign.kind == ACCIDENTAL_KIND):
            # A retired accidental's boxes are hidden, and it must not be taken for absent.
            review = replace(review, complete=review.complete - {ACCIDENTAL_KIND})
        return cls(page, review)

    @cached_property
    def symbols(self) -> list[Symbol]:
        """The symbols that people have verified."""
        return [label.symbol for label in standing_labels(self.review.labels) if label.state in VERIFIED]

    def labelled(self) -> LabelledPage:
        """The page as training takes it. An unreviewed place counts as unknown, and never as empty."""
        view, labels = training_view(self.page), self.review.labels
        symbols = view.from_page([each for each in self.symbols if each.label in STANDARD.names])
        unknown = view.from_page([label.symbol for label in labels if label.state not in DECIDED])
        empty = view.from_page([label.symbol for label in labels if label.state == REJECTED and _was_proposed(label)])
        return LabelledPage(
            view.ink,
            TRAINING_PAGE_SPACE,
            _tied(symbols, unknown),
            self.review.complete,
            unknown,
            empty,
            all_linked=False,
            signs=view.from_page([each for each in self.symbols if each.label not in STANDARD.names]),
        )


def _was_proposed(label: Label) -> bool:
    """Whether a model proposed the symbol. Rejecting a box that one drew oneself says nothing about the place."""
    return label.symbol.id < FIRST_ADDED_ID


def _tied(symbols: tuple[Symbol, ...], unknown: tuple[Symbol, ...]) -> tuple[Symbol, ...]:
    """Tie each accidental that has no link, as after an import from YOLO, to a note head that is plainly its own."""
    heads = [symbol for symbol in (*symbols, *unknown) if symbol.is_head]
    return tuple(
        replace(
            symbol,
            note_head=likely_note_head(symbol.label, symbol.box, heads, TRAINING_PAGE_SPACE, reach=_PLAIN_LINK_REACH),
        )
        if symbol.is_accidental and symbol.note_head is None and not symbol.key_signature
        else symbol
        for symbol in symbols
    )


def labelled_pages(workspace: Workspace, pages: list[PageProgress]) -> Iterator[LabelledPage]:
    """These pages as training takes them, read one at a time."""
    return (VerifiedPage.load(workspace, progress).labelled() for progress in pages)


def anchored_examples(workspace: Workspace, most_pages: int | None = None, seed: int = 0) -> Examples:
    """Examples for the anchored detector, cut from the first `most_pages` that have verified accidentals."""
    pages = [each for each in workspace.overview.progress() if each.count_accidentals(VERIFIED)][:most_pages]
    random = np.random.default_rng(seed)
    return stack(page_examples(page, random) for page in labelled_pages(workspace, pages))
