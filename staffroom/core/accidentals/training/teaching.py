"""Training a finder, from nothing or from an earlier one that labels scans for it and shows where it errs.

The tuned numbers here are judgements, not measurements.
"""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from itertools import chain

import numpy as np
import torch

from staffroom.core.accidentals.anchored.examples import page_examples, stack
from staffroom.core.accidentals.anchored.network import Classifier
from staffroom.core.accidentals.anchored.training import Setting, train_anchored
from staffroom.core.accidentals.finder.finder import Finder
from staffroom.core.accidentals.finder.model import Networks
from staffroom.core.accidentals.finder.network import FinderNetwork
from staffroom.core.accidentals.training.finder_training import LEARNING_RATE, fit_finder
from staffroom.core.scores.datasets.corpus import Corpus
from staffroom.core.scores.datasets.labelled import TRAINING_PAGE_SPACE, LabelledPage, training_view
from staffroom.core.scores.page import Page
from staffroom.core.scores.symbols import Symbol, centres_of, match_boxes
from staffroom.core.scores.view import View
from staffroom.core.training.loop import Run

_FAINT = 0.15
"""The least peak that counts as a guess of the earlier finder's."""
_PRINTED_PER_PAGE, _PRINTED_REJECTS = 8, 3
"""The anchored detector learns so many accidentals of a printed or staffless page, with so many rejects each."""
_SURE = 0.7
"""The score from which a box is taken for right."""
_UNCLEAR = (0.25, 0.45)
"""From these scores up to `_SURE`, a note head or an accidental on a scan is neither learnt nor unlearnt."""
_FURTHER_RATE = 2e-3
"""The learning rate when going on from an earlier finder."""


def train_finder(corpus: Corpus, run: Run, start: Finder | None = None, scans: Iterable[Page] = ()) -> None:
    """Train a finder on the corpus, and write it to `run.out`.

    With `start` it goes on from that finder, which also labels the `scans` and marks the places that need most
    training.
    """
    torch.manual_seed(run.seed)
    network = Networks.of(start.file).finder if start else FinderNetwork()
    run = run.given(pages=corpus, starting_model=start and start.name)
    if start:
        corpus = {group: [with_hard_places(start, page) for page in pages] for group, pages in corpus.items()}
        corpus["scanned"] = [model_labelled(start, page) for page in scans if page.analyse().notation]
        run = run.given(scans=[page.ink for page in corpus["scanned"]])
    fit_finder(network, corpus, run, learning_rate=_FURTHER_RATE if start else LEARNING_RATE)
    Networks(network).save(run.out)
    run.finish()


def add_anchored(finder: Finder, corpus: Corpus, run: Run, scans: Iterable[Page] = ()) -> None:
    """Train an anchored detector, and write it with the finder's network to one model file."""
    random = np.random.default_rng(run.seed)
    printed = chain(corpus["engraved"], (model_labelled(finder, page) for page in scans if page.analyse().notation))
    examples_of = partial(page_examples, random=random, vocabulary=finder.basic_vocabulary)
    handwritten = [examples_of(page) for page in corpus["handwritten"]]
    others = (
        examples_of(page, rejects=_PRINTED_REJECTS, most=_PRINTED_PER_PAGE)
        for page in chain(corpus["without_staves"], printed)
    )
    examples = stack(chain(handwritten, others))
    anchored = train_anchored(examples, Setting(samples=1_000_000), run, vocabulary=finder.basic_vocabulary)
    assert isinstance(anchored, Classifier)
    replace(Networks.of(finder.file), anchored=anchored).save(run.out)


def with_hard_places(finder: Finder, page: LabelledPage) -> LabelledPage:
    """The page with the places where the finder is wrong or unsure as its `hard` points, and some earlier ones."""
    found = finder.find(View.of(255 - page.ink, page.staff_space), _FAINT)
    pairs = match_boxes(found, page.symbols)
    right = {ours: theirs for ours, theirs in pairs.items() if found[ours].label == page.symbols[theirs].label}
    mastered = {theirs for ours, theirs in right.items() if found[ours].score >= _SURE}
    wrong = [symbol for index, symbol in enumerate(found) if index not in right and symbol.kind in page.complete]
    missed = [symbol for index, symbol in enumerate(page.symbols) if index not in mastered]
    return replace(page, hard=np.vstack([page.hard[::4], centres_of([*wrong, *missed, *page.empty])]))


def model_labelled(finder: Finder, page: Page) -> LabelledPage:
    """A scan with the finder's sure boxes as its labels.

    The finder's faint guesses count as empty places, which is how its successor learns to drop them.
    """
    view = training_view(page)
    notation = page.analyse().notation
    assert notation
    found = view.from_page(finder.find(notation.view, _FAINT))

    def is_sure(symbol: Symbol) -> bool:
        placed = not symbol.is_accidental or symbol.key_signature or symbol.note_head is not None
        return symbol.score >= _SURE and placed

    doubted = [symbol for symbol in found if not is_sure(symbol)]
    unknown = tuple(symbol for symbol in doubted if symbol.score >= _UNCLEAR[symbol.is_accidental])
    hard = centres_of([symbol for symbol in doubted if symbol.is_accidental])
    return LabelledPage(view.ink, TRAINING_PAGE_SPACE, tuple(filter(is_sure, found)), unknown=unknown, hard=hard)
