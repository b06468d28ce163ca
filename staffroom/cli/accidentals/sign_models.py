"""Training and measuring the finder's networks for further signs and for the shapes of note heads."""

from collections import defaultdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from staffroom.cli import options
from staffroom.cli.output import print_figures

if TYPE_CHECKING:
    from staffroom.core.scores.datasets.generated.samplers import PenSigns

_FinderFile = Annotated[Path, typer.Option(help="The finder to add it to. `--out` holds all its networks.")]


def train_signs(
    out: options.Out,
    finder: _FinderFile,
    muscima: options.Muscima = None,
    cvc_muscima: options.CvcMuscima = None,
    kern: options.Kern = None,
    fonts: options.Fonts = None,
    homus: Annotated[Path | None, options.data_folder("HOMUS: clefs, rests and metres by more hands.")] = None,
    engraved_pages: options.EngravedPages = 160,
    steps: options.Steps = 4000,
    minutes: options.Minutes = None,
    seed: options.Seed = 0,
    device: options.Device = None,
) -> None:
    """Train the network for clefs, bar lines, rests, flags, dots and time signatures."""
    from staffroom.core.accidentals.finder.finder import Finder
    from staffroom.core.accidentals.training.sign_teaching import add_signs
    from staffroom.core.scores.datasets.corpus import Sources, build_corpus
    from staffroom.core.training.loop import Run

    options.require_any(muscima=muscima, kern=kern)
    run, start = Run(out, steps, minutes, seed, device).begin(), Finder(finder, device)
    corpus = build_corpus(Sources(muscima, cvc_muscima, kern, fonts, engraved_pages), seed, every_sign=True)
    add_signs(start, corpus, run, _pen_signs(homus) if homus else {})


def train_shapes(
    out: options.Out,
    finder: _FinderFile,
    muscima: options.Muscima = None,
    cvc_muscima: options.CvcMuscima = None,
    kern: options.Kern = None,
    fonts: options.Fonts = None,
    engraved_pages: options.EngravedPages = 120,
    steps: options.Steps = 4000,
    minutes: options.Minutes = None,
    seed: options.Seed = 0,
    device: options.Device = None,
) -> None:
    """Train the network that tells black, half and whole note heads apart."""
    from staffroom.core.accidentals.finder.finder import Finder
    from staffroom.core.accidentals.training.sign_teaching import add_head_shapes
    from staffroom.core.scores.datasets.corpus import Sources, build_corpus
    from staffroom.core.training.loop import Run

    options.require_any(muscima=muscima, kern=kern)
    run, start = Run(out, steps, minutes, seed, device).begin(), Finder(finder, device)
    add_head_shapes(start, build_corpus(Sources(muscima, cvc_muscima, kern, fonts, engraved_pages), seed), run)


def evaluate(
    muscima: Annotated[Path, options.data_folder("MUSCIMA++: the MuNG files of handwritten pages.")],
    cvc_muscima: options.CvcMuscima = None,
    split: Annotated[Literal["test", "validation"], typer.Option(help="Which writers.")] = "test",
    model: options.Model = None,
    device: options.Device = None,
    as_json: options.Json = False,
) -> None:
    """F1 of clefs, bar lines, rests and the other further classes, and the shapes of note heads."""
    from staffroom.core.accidentals.evaluation import evaluate_signs
    from staffroom.core.accidentals.finder.finder import SHIPPED_WEIGHTS, Finder
    from staffroom.core.scores.datasets.muscima import find_labelled_muscima_pages

    finder = Finder(model or SHIPPED_WEIGHTS, device)
    copies = find_labelled_muscima_pages(muscima, cvc_muscima or muscima, split)
    print_figures({"data": "muscima", "split": split, "model": finder.name, **evaluate_signs(finder, copies)}, as_json)


def _pen_signs(homus: Path) -> PenSigns:
    """The drawings of HOMUS's training writers, under the finder's class names where it has one."""
    from staffroom.core.music.vocabulary import FURTHER
    from staffroom.core.notes.datasets import signs
    from staffroom.core.notes.datasets.drawing_sets import HOMUS_WRITERS, read_homus
    from staffroom.core.notes.ink.strokes import CANVAS_SPACE
    from staffroom.core.scores.datasets.generated.samplers import BLOCK_REST

    # A dot counts only beside its note, and HOMUS has each sign alone.
    names = {signs.BLOCK_REST: BLOCK_REST, "dot": "lone dot", **dict.fromkeys(signs.TIMES, "time_signature")}
    drawings = defaultdict(list)
    for symbol in read_homus(homus, HOMUS_WRITERS["train"]):
        name = names.get(symbol.name) or FURTHER.recognise(symbol.name) or symbol.name
        drawings[name].append([stroke / CANVAS_SPACE for stroke in symbol.strokes])
    return drawings
