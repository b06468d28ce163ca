"""What one verified page of a new hand teaches a model that knows only print, and what it costs on print.

Usage: python benchmarks/retraining.py PRINT_MODEL MUSCIMA_DIR CVC_MUSCIMA_DIR KERN_DIR [MINUTES]
"""

import sys
import tempfile
from collections import Counter
from itertools import groupby
from pathlib import Path

import numpy as np

from staffroom import Finder, Page, Workspace, read_page
from staffroom.core.accidentals.evaluation import compare, tally
from staffroom.core.scores.datasets.corpus import MAZURKAS, engrave_in_some_style
from staffroom.core.scores.datasets.muscima import find_labelled_muscima_pages
from staffroom.core.scores.io.mung import read_mung
from staffroom.core.workspace.finders.retraining import retrain_workspace

KINDS = ("accidental", "note_head")


def engraved_mazurkas(kern):
    """Op. 6 is left out: the recipe was chosen on it."""
    files = sorted(file for file in Path(kern).rglob("*.krn") if file.name[:3] in MAZURKAS - {"006"})
    random = np.random.default_rng(0)
    pages = [
        page for file in files[:: len(files) // 20] for page in engrave_in_some_style(file.read_text(), [], random)
    ]
    return [(Page(255 - page.ink), page.symbols) for page in pages]


def retrained(model, copy, images, minutes):
    with tempfile.TemporaryDirectory() as folder:
        workspace = Workspace(folder)
        workspace.models.use(workspace.models.add(model).name)
        workspace.import_labels(copy.labels, images=images)
        workspace.models.use(retrain_workspace(workspace, minutes).model)
        return workspace.models.finder()


def answers(finder, pages):
    return [(finder.detect(page).symbols, true) for page, true in pages]


def errors(finder, pages):
    total = sum((tally(*pair) for pair in answers(finder, pages)), Counter())
    return np.array([total[f"{kind} errors"] for kind in KINDS])


def main(model, muscima, images, kern, minutes="2.5"):
    old, printed = Finder(model), engraved_mazurkas(kern)
    before, after, costs, on_print = 0, 0, [], compare(answers(old, printed))
    print(f"{len(printed)} engraved pages: {on_print}")
    for writer, copies in groupby(
        find_labelled_muscima_pages(Path(muscima), Path(images), "test"), lambda copy: copy.writer
    ):
        first, *others = copies
        pages = [(read_page(copy.with_staves), read_mung(copy.labels).symbols) for copy in others]
        new = retrained(model, first, images, float(minutes))
        now_on_print, (was, left) = compare(answers(new, printed)), (errors(old, pages), errors(new, pages))
        costs.append([on_print[f"{kind}_f1"] - now_on_print[f"{kind}_f1"] for kind in KINDS])
        before, after = before + was, after + left
        print(f"writer {writer}: errors {was} to {left}, F1 lost on print {np.round(costs[-1], 4)}", flush=True)
    for kind, was, left, cost in zip(KINDS, before, after, np.transpose(costs), strict=True):
        print(f"{kind}: errors {was} to {left}; F1 lost on print {cost.mean():.4f}, at most {cost.max():.4f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
