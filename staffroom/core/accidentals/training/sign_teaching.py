"""Adding to a finder the network for the further shipped classes, and the one for the shapes of note heads.

The tuned numbers here are judgements, not measurements.
"""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import torch

from staffroom.core.accidentals.finder.finder import Finder
from staffroom.core.accidentals.finder.model import Networks
from staffroom.core.accidentals.signs.head_shapes import ShapeNetwork
from staffroom.core.accidentals.signs.network import SignNetwork
from staffroom.core.accidentals.training.sign_training import fit_head_shapes, fit_signs
from staffroom.core.music.vocabulary import FURTHER
from staffroom.core.scores.datasets.corpus import Corpus
from staffroom.core.scores.datasets.generated.samplers import PenSigns, font_samplers, pen_samplers
from staffroom.core.scores.page import Page
from staffroom.core.training.loop import Run

_SAMPLERS_PER_PAGE = 2
"""How many samplers of each sort are made for each other page with music."""


def add_signs(finder: Finder, corpus: Corpus, run: Run, pen_signs: PenSigns, scans: Iterable[Page] = ()) -> None:
    """Train the network for the further shipped classes, and write it with the finder's others to `run.out`.

    It starts from the finder's trunk. If the finder has such a network already, it goes on from that, which then also
    labels the `scans` and marks the places that need most training.
    """
    random, networks = np.random.default_rng(run.seed), Networks.of(finder.file)
    torch.manual_seed(run.seed)
    count = _SAMPLERS_PER_PAGE * (len(corpus["handwritten"]) + len(corpus["engraved"]))
    corpus = corpus | {"font_signs": list(font_samplers(count, random))}
    if pen_signs:
        corpus["pen_signs"] = list(pen_samplers(pen_signs, count, random))
    network = SignNetwork(FURTHER)
    network.load_state_dict(networks.finder.state_dict(), strict=False)
    fit_signs(network, corpus, run.given(pages=corpus, starting_model=finder.name))
    replace(networks, signs=[network]).save(run.out)
    run.finish()


def add_head_shapes(finder: Finder, corpus: Corpus, run: Run) -> None:
    """Train the network for the shapes of note heads, and write it with the finder's others to `run.out`."""
    torch.manual_seed(run.seed)
    network = ShapeNetwork()
    fit_head_shapes(network, corpus, run.given(pages=corpus))
    replace(Networks.of(finder.file), shapes=network).save(run.out)
    run.finish()
