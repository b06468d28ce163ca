"""Adapting a finder to verified pages, without the data that it was first trained on.

The tuned numbers here are judgements, not measurements.
"""

import time
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import torch

from staffroom.core.accidentals.anchored.examples import page_examples, stack
from staffroom.core.accidentals.anchored.training import Setting, train_anchored
from staffroom.core.accidentals.finder.finder import Finder
from staffroom.core.accidentals.finder.model import Networks
from staffroom.core.accidentals.training.finder_training import fit_finder
from staffroom.core.accidentals.training.own_classes import learn_own_classes
from staffroom.core.accidentals.training.sign_training import fit_signs
from staffroom.core.accidentals.training.teaching import with_hard_places
from staffroom.core.music.vocabulary import FURTHER, SHIPPED_CLASSES, STANDARD, Vocabulary
from staffroom.core.runtime.inference import make_ready
from staffroom.core.scores.datasets.corpus import Corpus, Group, engraved_exercises
from staffroom.core.scores.datasets.generated.lettering import page_without_music
from staffroom.core.scores.datasets.labelled import LabelledPage
from staffroom.core.training.loop import Run

_SHARES: Mapping[Group, float] = {"verified": 0.5, "engraved": 0.48, "without_music": 0.02}
"""The share of the crops that comes from each group of pages."""
_LEARNING_RATE, _SIGNS_LEARNING_RATE = 1e-3, 5e-4
_EXERCISES_PER_MINUTE = 14
"""How many exercises are engraved for each minute of the budget, up to `_MOST_EXERCISES`."""
_MOST_EXERCISES = 150
_ANCHORED_SHARE = 0.08
"""The share of the finder's budget that goes to the anchored detector."""
_MOST_PER_PAGE = 100
"""How many accidentals of a verified page it learns from, at most."""


def retrain(finder: Finder, verified: Sequence[LabelledPage], run: Run, classes: Vocabulary = STANDARD) -> None:
    """Train a finder further on these `classes` of the verified pages, and write it to `run.out`.

    Only the networks that have verified boxes to learn from change, and they share the budget equally. Freshly engraved
    exercises keep the shipped classes from forgetting print. `run.minutes` covers the engraving too.
    """
    started, random = time.monotonic(), np.random.default_rng(run.seed)
    torch.manual_seed(run.seed)
    networks, run = finder.networks(), run.given(pages=verified, parent_model=finder.name)
    taught = {each.label for page in verified for each in (*page.symbols, *page.signs)} & set(classes.names)
    own = Vocabulary(tuple(sign for sign in classes if sign.name in taught - set(SHIPPED_CLASSES.names)))
    has_basic, has_further = (not taught.isdisjoint(each.names) for each in (STANDARD, FURTHER))
    rehearsal = _rehearsal(run, random) if has_basic or has_further else {}
    if run.minutes:
        run = replace(run, minutes=max(run.minutes / 2, run.minutes - (time.monotonic() - started) / 60))
    share = 1 / max(1, has_basic + has_further + bool(own.names))
    if has_basic:
        pages = [with_hard_places(finder, page) for page in verified if page.symbols]
        _retrain_basic(finder, networks, {"verified": pages, **rehearsal}, run.part("basic", share), random)
    if has_further:
        pages = [page for page in verified if any(sign.label in FURTHER.names for sign in page.signs)]
        part = run.part("signs", share)
        fit_signs(networks.signs[0], {"verified": pages, **rehearsal}, part, _SHARES, _SIGNS_LEARNING_RATE)
        part.finish()
    if own.names:
        networks.signs = learn_own_classes(networks.signs, own, verified, run.part("own", share))
    networks.save(run.out)


def _rehearsal(run: Run, random: np.random.Generator) -> Corpus:
    exercises = min(_MOST_EXERCISES, 1 + round(_EXERCISES_PER_MINUTE * min(run.minutes or np.inf, run.steps / 1000)))
    return {
        "engraved": [page for pages in engraved_exercises(exercises, random) for page in pages],
        "without_music": [page_without_music(random, []) for _ in range(1 + exercises // 4)],
    }


def _retrain_basic(finder: Finder, networks: Networks, corpus: Corpus, run: Run, random: np.random.Generator) -> None:
    """Train the network for note heads and accidentals, and the anchored detector, in place."""
    examples_of = partial(page_examples, random=random, vocabulary=finder.basic_vocabulary)
    pages = corpus["verified"] if networks.anchored else []
    own = [example for page in pages for example in examples_of(page, most=_MOST_PER_PAGE)]
    part, elder = run.part("finder", 1 - _ANCHORED_SHARE if own else 1), Networks.of(finder.file).finder
    fit_finder(networks.finder, corpus, part, _SHARES, _LEARNING_RATE, make_ready(elder, run.device))
    part.finish()
    if own:
        most = 1 + len(own) // (6 * len(corpus["engraved"]))
        rehearsed = [example for page in corpus["engraved"] for example in examples_of(page, most=most)]
        setting = Setting(method="original")
        train_anchored(stack([own, rehearsed]), setting, run.part("anchored", _ANCHORED_SHARE), networks.anchored)
