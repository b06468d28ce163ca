"""The mixture of pages that the page models train on.

The chances and ranges that are drawn from here are judgements, not measurements.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import cycle, islice
from pathlib import Path
from typing import Literal

import numpy as np
from rich.console import Console
from rich.progress import track

from staffroom.core.errors import StaffroomError, UnusableFileError
from staffroom.core.files import files_under
from staffroom.core.scores.datasets.generated.engraving import engrave
from staffroom.core.scores.datasets.generated.exercises import random_exercise
from staffroom.core.scores.datasets.generated.glyphs import MUSIC_FONTS
from staffroom.core.scores.datasets.generated.lettering import any_font, page_without_music
from staffroom.core.scores.datasets.generated.marks import mark_up
from staffroom.core.scores.datasets.labelled import LabelledPage
from staffroom.core.scores.datasets.muscima import find_labelled_muscima_pages

MAZURKAS = frozenset({"006", "007", "017", "024", "030", "033", "041", "050", "056", "059", "063", "067", "068", "MEG"})
"""How the names of the mazurkas' files start. Scans of them are the test of printed music, so they never train."""

_LONGEST_PIECE_BYTES = 80_000
_EXERCISES_PER_PIECE = 0.6
"""The chance that a random exercise is engraved after a piece."""
_TRANSPOSITIONS = ("", "", "", "", "A1", "-A1", "m2", "-m2", "M2", "-M2", "M3", "-M3")


@dataclass(frozen=True)
class Sources:
    """The folders that a corpus is made from, as the `train` commands' options name them, and how much to engrave."""

    muscima: Path | None
    cvc_muscima: Path | None
    kern: Path | None
    fonts: Path | None
    engraved_pages: int


Group = Literal[
    "handwritten", "without_staves", "engraved", "without_music", "scanned", "verified", "pen_signs", "font_signs"
]
"""Where a training page comes from. A model labelled the scanned ones, and a workspace's users the verified ones."""
Corpus = dict[Group, list[LabelledPage]]


def pick[Name](
    corpus: Mapping[Name, list[LabelledPage]], shares: Mapping[Name, float], random: np.random.Generator
) -> tuple[Name, LabelledPage]:
    """Draw a group by its share, and then one of its pages. The shares of missing groups go to the others."""
    chances = np.cumsum([share * bool(corpus.get(group)) for group, share in shares.items()])
    group = list(shares)[int(np.searchsorted(chances, random.random() * chances[-1], side="right"))]
    return group, corpus[group][random.integers(len(corpus[group]))]


def build_corpus(sources: Sources, seed: int, *, every_sign: bool = False) -> Corpus:
    """Read the training writers' pages, engrave the Humdrum pieces, and add generated pages without music.

    `every_sign` also reads the handwritten pages' other signs, which takes longer.
    """
    if bool(sources.muscima) != bool(sources.cvc_muscima):
        raise StaffroomError("MUSCIMA++ holds the labels and CVC-MUSCIMA the images: give both or neither.")
    random = np.random.default_rng(seed)
    fonts = [Path(font) for font in files_under(sources.fonts, {".ttf", ".otf"})] if sources.fonts else []
    copies = []
    if sources.muscima and sources.cvc_muscima:
        found = find_labelled_muscima_pages(sources.muscima, sources.cvc_muscima, "train")
        copies = [copy.labelled_pages(every_sign=every_sign) for copy in found]
    engraved = _engrave_pieces(sources.kern, sources.engraved_pages, fonts, random) if sources.kern else []
    return {
        "handwritten": [pages[0] for pages in copies],
        "without_staves": [page for pages in copies for page in pages[1:]],
        "engraved": engraved,
        "without_music": [page_without_music(random, fonts) for _ in range(min(250, len(copies) + len(engraved)))],
    }


def _engrave_pieces(folder: Path, count: int, fonts: Sequence[Path], random: np.random.Generator) -> list[LabelledPage]:
    pieces = [
        piece
        for piece in map(Path, files_under(folder, {".krn"}))
        if piece.name[:3] not in MAZURKAS and piece.stat().st_size <= _LONGEST_PIECE_BYTES
    ]
    if not pieces:
        raise UnusableFileError(folder, f"no Humdrum files (.krn) of up to {_LONGEST_PIECE_BYTES // 1000} kB")

    def pages() -> Iterator[LabelledPage]:
        for index in cycle(random.permutation(len(pieces))):
            try:
                music = pieces[index].read_text(encoding="utf-8-sig", errors="replace")
                yield from engrave_in_some_style(music, fonts, random)
            except StaffroomError as error:
                raise UnusableFileError(pieces[index], str(error)) from error
            if random.random() < _EXERCISES_PER_PIECE:
                yield from engrave_in_some_style(random_exercise(random), fonts, random)

    return list(track(islice(pages(), count), "Engraving", total=count, console=Console(stderr=True)))


def engraved_exercises(count: int, random: np.random.Generator) -> Iterator[Iterator[LabelledPage]]:
    """Engrave `count` random exercises, and yield the pages of each. Three in four look like piano music."""
    return (engrave_in_some_style(random_exercise(random, busy=number % 4 > 0), [], random) for number in range(count))


def engrave_in_some_style(music: str, fonts: Sequence[Path], random: np.random.Generator) -> Iterator[LabelledPage]:
    """Up to two pages of the music, in a random font, spacing and key, and with an editor's marks."""
    options = {
        "font": str(random.choice(MUSIC_FONTS, p=[0.3, 0.25, 0.15, 0.2, 0.1])),
        "pageHeight": 1800,
        "adjustPageHeight": True,
        "spacingLinear": random.uniform(0.1, 0.28),
        "spacingStaff": int(random.integers(4, 12)),
        "staffLineWidth": random.uniform(0.1, 0.3),
        "stemWidth": random.uniform(0.12, 0.35),
        "ledgerLineThickness": random.uniform(0.2, 0.5),
        "graceFactor": random.uniform(0.58, 0.8),
        # Remote keys bring the double sharps and flats that are otherwise rare.
        "transpose": str(random.choice(_TRANSPOSITIONS)),
    }
    staves = random.random() > 0.1
    for page in islice(engrave(music, options, staves=staves, text_font=any_font(random, fonts), random=random), 2):
        yield mark_up(page, str(options["font"]), fonts, random)
