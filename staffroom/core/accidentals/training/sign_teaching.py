"""Adding to a finder the network for the further shipped classes, and the one for the shapes of note heads.

The tuned numbers here are judgements, not measurements.
"""

from dataclasses import replace

import numpy as np
import torch

from staffroom.core.accidentals.evaluation import hits
from staffroom.core.accidentals.finder.finder import Finder
from staffroom.core.accidentals.finder.model import Networks
from staffroom.core.accidentals.finder.signs.finding import find_signs
from staffroom.core.accidentals.finder.signs.head_shapes import ShapeNetwork
from staffroom.core.accidentals.finder.signs.network import SignNetwork
from staffroom.core.accidentals.training.sign_training import fit_head_shapes, fit_signs
from staffroom.core.music.vocabulary import FURTHER
from staffroom.core.scores.datasets.corpus import Corpus
from staffroom.core.scores.datasets.generated.samplers import PenSigns, font_samplers, pen_samplers
from staffroom.core.scores.datasets.labelled import LabelledPage
from staffroom.core.scores.symbols import centres_of
from staffroom.core.scores.view import View
from staffroom.core.training.loop import Run

_SAMPLERS_PER_PAGE = 2
"""How many samplers of each sort are made for each other page with music."""
_FURTHER_RATE = 2.5e-3
"""The learning rate when going on from an earlier network."""
_FAINT, _SURE = 0.25, 0.65
"""The least score that counts as a guess, and the one from which a right box needs no more training."""


def add_signs(finder: Finder, corpus: Corpus, run: Run, pen_signs: PenSigns) -> None:
    """Train the network for the further shipped classes, and write it with the finder's others to `run.out`.

    It starts from the finder's trunk. If the finder has such a network already, it goes on from that, and trains
    most where that one errs on the handwritten pages.
    """
    random, networks = np.random.default_rng(run.seed), Networks.of(finder.file)
    torch.manual_seed(run.seed)
    count = _SAMPLERS_PER_PAGE * (len(corpus["handwritten"]) + len(corpus["engraved"]))
    corpus = corpus | {"font_signs": list(font_samplers(count, random))}
    if pen_signs:
        corpus["pen_signs"] = list(pen_samplers(pen_signs, count, random))
    run = run.given(pages=corpus, starting_model=finder.name)
    if networks.signs:
        corpus["handwritten"] = [_with_hard_places(finder.sign_networks[0], page) for page in corpus["handwritten"]]
        fit_signs(networks.signs[0], corpus, run, learning_rate=_FURTHER_RATE)
    else:
        networks.signs = [SignNetwork(FURTHER)]
        networks.signs[0].load_state_dict(networks.finder.state_dict(), strict=False)
        fit_signs(networks.signs[0], corpus, run)
    networks.save(run.out)
    run.finish()


def _with_hard_places(network: SignNetwork, page: LabelledPage) -> LabelledPage:
    """The page with the places where the network is wrong or unsure as its `hard` points."""
    found = find_signs(network, View.of(255 - page.ink, page.staff_space), _FAINT)
    true_of = hits(found, page.signs)
    mastered = {true_of[sign.id] for sign in found if sign.id in true_of and sign.score >= _SURE}
    wrong = [sign for sign in found if sign.id not in true_of]
    missed = [sign for sign in page.signs if sign.label in FURTHER.names and sign not in mastered]
    # Flags and dots are many, and would crowd out the rarer classes.
    hard = [sign for index, sign in enumerate((*wrong, *missed)) if sign.label not in ("flag", "dot") or index % 4 == 0]
    return replace(page, hard=centres_of(hard))


def add_head_shapes(finder: Finder, corpus: Corpus, run: Run) -> None:
    """Train the network for the shapes of note heads, and write it with the finder's others to `run.out`."""
    torch.manual_seed(run.seed)
    network = ShapeNetwork()
    fit_head_shapes(network, corpus, run.given(pages=corpus))
    replace(Networks.of(finder.file), shapes=network).save(run.out)
    run.finish()
