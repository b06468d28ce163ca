"""Finding every note head and accidental on a page."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from staffroom.core.accidentals.anchored.detector import ask
from staffroom.core.accidentals.detection import Detection
from staffroom.core.accidentals.finder.doubt import (
    Link,
    box_doubts,
    opinion,
    reality,
    suspicions,
    with_closer_look,
    with_second_opinion,
    worth_a_look,
)
from staffroom.core.accidentals.finder.linking import SymbolCandidate, link
from staffroom.core.accidentals.finder.model import KIND, Networks
from staffroom.core.accidentals.finder.network import STRIDE, Maps
from staffroom.core.accidentals.finder.peaks import candidates
from staffroom.core.errors import StaffroomError
from staffroom.core.files import FilePath
from staffroom.core.music.vocabulary import ACCIDENTAL_KIND, HEAD_KIND, NOTE_HEAD
from staffroom.core.runtime.caching import once
from staffroom.core.runtime.inference import make_ready, map_page
from staffroom.core.runtime.model_files import load_model
from staffroom.core.scores.analysis.parts import Parts
from staffroom.core.scores.analysis.reasons import Reason
from staffroom.core.scores.ink import Grey, rescale
from staffroom.core.scores.page import Page
from staffroom.core.scores.symbols import Box, Symbol, centres_of
from staffroom.core.scores.view import VIEW_SPACE, View

SHIPPED_WEIGHTS = Path(__file__).parents[1] / "weights" / "finder.safetensors"
THRESHOLD = 0.42
"""The least peak that gets a box."""

_FAINTEST = 0.1
"""Lower peaks would put more than two or three suspected places on a clean page."""
_SURE_CLASS = 0.995
"""Above this probability of its class, an accidental needs no second opinion. It is a judgement."""
_SURE_SCORE = 0.7
"""Three quarters of a badly blurred page's symbols must score this. It was set on blurred validation pages."""
_FEW = 5
"""Fewer accidentals than this say nothing about a page."""
_MAGNIFICATION = 1.4
"""How much larger the second look for missed accidentals is. It is a judgement."""
_LEAST_ANCHORED_PEAK = 0.25
"""A person who asks about one note head gets a weaker guess than `THRESHOLD` allows. It is a judgement."""
_NOTHING = "No note head or accidental was found."
_SURROUNDINGS = 8
"""Staff spaces around a note head from which the ink's contrast is judged."""


class _Found(NamedTuple):
    """What one view shows. Ids count from 0 through the boxed symbols and then the suspected ones, as `doubts` does."""

    boxed: tuple[Symbol, ...]
    suspected: tuple[Symbol, ...] = ()
    doubts: Sequence[float] = ()


class Finder:
    """Finds the note heads and accidentals on pages, with the shipped model or with one that you trained."""

    def __init__(self, model: FilePath = SHIPPED_WEIGHTS, device: str | None = None) -> None:
        self.file = load_model(model, KIND)
        self.name = self.file.name
        networks = Networks.of(self.file)
        self.vocabulary = networks.finder.vocabulary
        self._network = make_ready(networks.finder, device)
        self._anchored = networks.anchored and make_ready(networks.anchored, device)

    def detect(self, page: Page) -> Detection:
        """Every note head and accidental on the page, or the reason why there is none."""
        return self._part_by_part(page, lambda view: _Found(self.find(view)))

    def propose(self, page: Page) -> Detection:
        """What `detect` finds, and for a reviewer how doubtful each box is and where one may be missing."""
        return self._part_by_part(page, self._with_doubts)

    def find(self, view: View, threshold: float = THRESHOLD) -> tuple[Symbol, ...]:
        """The symbols in one view whose peaks reach the `threshold`, with boxes in the page's stored pixels."""
        heads, accidentals = self._candidates(view.ink, threshold)
        accidentals, links = self._tied(view, accidentals, heads)
        return _symbols(view, heads + accidentals, [(None, False)] * len(heads) + links)

    def accidental_of(self, grey: Grey, staff_space: float, head: Box) -> Symbol | None:
        """The anchored detector's answer for one note head on a page of dark ink."""
        anchored = self._anchored or shipped_finder()._anchored
        if anchored is None:
            raise StaffroomError("This model has no anchored detector.")
        left, top = (max(0, round(middle - _SURROUNDINGS * staff_space)) for middle in head.centre)
        side = round(2 * _SURROUNDINGS * staff_space)
        view = View.of(np.ascontiguousarray(grey[top : top + side, left : left + side]), staff_space)
        local = view.from_page([Symbol(0, NOTE_HEAD, head._replace(x=head.x - left, y=head.y - top))])
        candidate = opinion(ask(anchored, view.ink, centres_of(local) / VIEW_SPACE), 0)
        [symbol] = _symbols(view, [candidate], [(None, False)])
        box = symbol.box._replace(x=symbol.box.x + left, y=symbol.box.y + top)
        return Symbol(0, symbol.label, box, symbol.score) if candidate.peak > _LEAST_ANCHORED_PEAK else None

    def _part_by_part(self, page: Page, look: Callable[[View], _Found]) -> Detection:
        """Look at each of the page's views, and keep from each what lies on its own staves."""
        if not page.analyse().notation:
            return Detection(page, self.name, reason=page.analyse().reason, vocabulary=self.vocabulary)
        parts = Parts.of(page.analyse(), self._legibility, one_size=page.given_staff_space is not None)
        boxed, suspected, doubts = list[Symbol](), list[Symbol](), dict[int, float]()
        for index, view in enumerate(parts.views):
            found = look(view)
            every = found.boxed + found.suspected
            own = [each for each, owner in zip(every, parts.owners(centres_of(every)), strict=True) if owner == index]
            ids = {symbol.id: number for number, symbol in enumerate(own, len(boxed) + len(suspected))}
            for symbol in own:
                head = None if symbol.note_head is None else ids.get(symbol.note_head)
                kind = boxed if symbol.id < len(found.boxed) else suspected
                kind.append(replace(symbol, id=ids[symbol.id], note_head=head))
            doubts |= {number: found.doubts[old] for old, number in ids.items() if found.doubts}
        if parts.was_badly_blurred and not page.has_music and not _mostly_sure(boxed):
            return Detection(page, self.name, reason=Reason.TOO_BLURRED, vocabulary=self.vocabulary)
        hints = worth_a_look(suspected, boxed, doubts) if suspected else ()
        shown = {symbol.id: doubts[symbol.id] for symbol in (*boxed, *hints) if doubts}
        return Detection(
            page, self.name, tuple(boxed), None if boxed else _NOTHING, hints, shown, vocabulary=self.vocabulary
        )

    def _with_doubts(self, view: View) -> _Found:
        both = self._candidates(view.ink, _FAINTEST)
        heads, accidentals = ([each for each in kind if each.peak >= THRESHOLD] for kind in both)
        faint = [each for kind in both for each in kind if each.peak < THRESHOLD]
        faint = with_closer_look(faint, accidentals, self._magnified(view))
        accidentals, links = self._tied(view, accidentals, heads)
        centres = np.array([head.centre for head in heads]).reshape(-1, 2)
        opinions = ask(self._anchored, view.ink, centres) if self._anchored else None
        doubts = [1 - reality(head.peak) for head in heads] + box_doubts(accidentals, links, heads, opinions)
        links = [(None, False)] * len(heads) + links
        suspects = suspicions(faint, accidentals, links, opinions)
        for candidate, doubt, head in suspects:
            tie = link([candidate], heads)[0] if candidate.label != NOTE_HEAD else (None, False)
            links.append(tie if head is None else (head, False))
            doubts.append(doubt)
        symbols = _symbols(view, [*heads, *accidentals, *(suspect[0] for suspect in suspects)], links)
        boxed = len(heads) + len(accidentals)
        return _Found(symbols[:boxed], symbols[boxed:], doubts)

    def _tied(
        self, view: View, accidentals: list[SymbolCandidate], heads: list[SymbolCandidate]
    ) -> tuple[list[SymbolCandidate], list[Link]]:
        """The links, and the accidentals with the anchored detector's say on each class that is in question."""
        links, named = link(accidentals, heads), list(accidentals)
        asked = {
            index: head
            for index, (head, _) in enumerate(links)
            if head is not None and accidentals[index].classes.max() < _SURE_CLASS
        }
        if self._anchored and asked:
            opinions = ask(self._anchored, view.ink, np.array([heads[head].centre for head in asked.values()]))
            for row, index in enumerate(asked):
                named[index] = with_second_opinion(accidentals[index], opinions, row)
        return named, links

    def _legibility(self, ink: Grey) -> float:
        """A sum over the symbols found, in which a sure one counts fully and a doubtful one hardly at all."""
        both = self._candidates(ink, THRESHOLD)
        return sum(max(0, each.score - THRESHOLD) for kind in both for each in kind)

    def _magnified(self, view: View) -> list[SymbolCandidate]:
        """The accidentals on a larger picture of the page, where small and cramped ones stand out more."""
        _, larger = self._candidates(rescale(view.ink, _MAGNIFICATION), 2 * _FAINTEST)
        return [
            replace(each, **{name: getattr(each, name) / _MAGNIFICATION for name in ("centre", "size", "aim")})
            for each in larger
        ]

    def _candidates(self, ink: Grey, threshold: float) -> tuple[list[SymbolCandidate], list[SymbolCandidate]]:
        maps = Maps.split(map_page(self._network, ink, STRIDE)[None])
        return candidates(maps, 0, threshold, self.vocabulary), candidates(maps, 1, threshold, self.vocabulary)


def _mostly_sure(symbols: Sequence[Symbol]) -> bool:
    """Where sharpening has failed, many symbols are missed, and many of those found have low scores."""
    heads, accidentals = (
        [each.score for each in symbols if each.kind == kind] for kind in (HEAD_KIND, ACCIDENTAL_KIND)
    )
    judged = [heads, accidentals] if len(accidentals) >= _FEW else [heads]
    return all(scores and np.quantile(scores, 0.25) >= _SURE_SCORE for scores in judged)


def _symbols(view: View, found: Sequence[SymbolCandidate], links: Sequence[Link]) -> tuple[Symbol, ...]:
    centres = np.array([each.centre for each in found]).reshape(-1, 2) * VIEW_SPACE
    sizes = np.array([each.size for each in found]).reshape(-1, 2) * VIEW_SPACE
    return tuple(
        Symbol(number, each.label, box, round(each.score, 3), *tie)
        for number, (each, box, tie) in enumerate(zip(found, view.page_boxes(centres, sizes), links, strict=True))
    )


@once
def shipped_finder() -> Finder:
    """The finder that comes with Staffroom, loaded once."""
    return Finder()


def detect_accidentals(page: Page) -> Detection:
    """Every note head and accidental on the page, by the shipped model."""
    return shipped_finder().detect(page)
