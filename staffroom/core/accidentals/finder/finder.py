"""Finding the note heads, accidentals and further signs on a page."""

from collections.abc import Sequence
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
from staffroom.core.accidentals.finder.request import THRESHOLD, Classes, Request
from staffroom.core.accidentals.finder.signs.finding import find_signs
from staffroom.core.accidentals.finder.signs.head_shapes import head_shapes
from staffroom.core.errors import StaffroomError
from staffroom.core.files import FilePath
from staffroom.core.music.vocabulary import ACCIDENTAL_KIND, HEAD_KIND, NOTE_HEAD, SHIPPED_CLASSES
from staffroom.core.runtime.caching import once
from staffroom.core.runtime.inference import make_ready, map_page
from staffroom.core.runtime.model_files import load_model
from staffroom.core.scores.analysis.parts import Parts
from staffroom.core.scores.analysis.reasons import Reason
from staffroom.core.scores.analysis.staves.staff import Staff
from staffroom.core.scores.ink import Grey, rescale
from staffroom.core.scores.page import Page
from staffroom.core.scores.symbols import Box, Symbol, centres_of
from staffroom.core.scores.view import VIEW_SPACE, View

SHIPPED_WEIGHTS = Path(__file__).parents[1] / "weights" / "finder.safetensors"

_FAINTEST = 0.1
"""Lower peaks would put more than two or three suspected places on a clean page."""
_FAINTEST_SIGN = 0.2
"""The same for further signs, each of whose classes adds suspected places of its own. It is a judgement."""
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
_NONE_OF_THESE = "No sign of these classes was found."
_SURROUNDINGS = 8
"""Staff spaces around a note head from which the ink's contrast is judged."""


class _Found(NamedTuple):
    """What one view shows. Ids count from 0 through the boxed symbols and then the suspected ones, as `doubts` does."""

    boxed: tuple[Symbol, ...]
    suspected: tuple[Symbol, ...] = ()
    doubts: Sequence[float] = ()

    def with_signs(self, signs: Sequence[Symbol], threshold: float) -> _Found:
        """Add further signs, of which those under the `threshold` are only suspected."""
        if not signs:
            return self
        boxed = [each for each in signs if each.score >= threshold]
        suspected = [each for each in signs if each.score < threshold]
        doubts = [
            *self.doubts[: len(self.boxed)],
            *(1 - reality(each.score) for each in boxed),
            *self.doubts[len(self.boxed) :],
            *(reality(each.score) for each in suspected),
        ]
        # Note heads come first, so no link changes.
        every = [*self.boxed, *boxed, *self.suspected, *suspected]
        numbered, count = tuple(replace(each, id=id) for id, each in enumerate(every)), len(self.boxed) + len(boxed)
        return _Found(numbered[:count], numbered[count:], doubts)


class Finder:
    """Finds the signs on pages, with the shipped model or with one that you trained."""

    def __init__(self, model: FilePath = SHIPPED_WEIGHTS, device: str | None = None) -> None:
        self.file = load_model(model, KIND)
        self.name = self.file.name
        networks = self.networks()
        self.vocabulary = networks.vocabulary
        """Every class that it can find."""
        self.basic_vocabulary = networks.finder.vocabulary
        """The note head and the accidentals."""
        self._network = make_ready(networks.finder, device)
        self._anchored = networks.anchored and make_ready(networks.anchored, device)
        self._shapes = networks.shapes and make_ready(networks.shapes, device)
        self.sign_networks = [make_ready(network, device) for network in networks.signs]

    def networks(self) -> Networks:
        """New copies of its networks, to train. A file without those for shapes and signs gets the shipped ones."""
        own = Networks.of(self.file)
        if own.shapes and own.signs:
            return own
        shipped = Networks.of(shipped_finder().file)
        return replace(own, shapes=own.shapes or shipped.shapes, signs=own.signs or shipped.signs)

    def detect(self, page: Page, classes: Classes = None, sensitivity: float = 0.0) -> Detection:
        """Every note head and accidental on the page, or the reason why there is none.

        `classes` asks for others: "all", some names, or a workspace's vocabulary. `sensitivity` runs from -1, for fewer
        false boxes, to 1, for fewer misses.
        """
        return self._read(page, Request.of(self.vocabulary, classes, sensitivity), with_doubts=False)

    def propose(self, page: Page, classes: Classes = None, sensitivity: float = 0.0) -> Detection:
        """What `detect` finds, and for a reviewer how doubtful each box is and where one may be missing."""
        return self._read(page, Request.of(self.vocabulary, classes, sensitivity), with_doubts=True)

    def find(self, view: View, threshold: float = THRESHOLD) -> tuple[Symbol, ...]:
        """The heads and accidentals in one view whose peaks reach the `threshold`, in the page's stored pixels."""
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

    def _read(self, page: Page, request: Request, with_doubts: bool) -> Detection:
        analysis = page.analyse()
        if analysis.notation:
            return self._part_by_part(page, request, with_doubts)
        # A notation that the model was taught need not look like music to the page's analysis.
        taught = request.only([name for name in request.names if name not in SHIPPED_CLASSES.names])
        has_a_scale = analysis.staves or page.given_staff_space
        if taught.names and has_a_scale and analysis.reason in (Reason.EMPTY_STAVES, Reason.NO_MUSIC):
            as_music = replace(page, has_music=True)
            if as_music.analyse().notation and (found := self._part_by_part(as_music, taught, with_doubts)).symbols:
                return found
        return Detection(page, self.name, reason=analysis.reason, vocabulary=request.vocabulary)

    def _part_by_part(self, page: Page, request: Request, with_doubts: bool) -> Detection:
        """Look at each of the page's views, and keep from each what lies on its own staves."""
        parts = Parts.of(page.analyse(), self._legibility, one_size=page.given_staff_space is not None)
        may_be_illegible = parts.was_badly_blurred and not page.has_music
        needs_basic = may_be_illegible or request.wants_any(self.basic_vocabulary)
        boxed, suspected, doubts, basic = list[Symbol](), list[Symbol](), dict[int, float](), list[Symbol]()
        for index, view in enumerate(parts.views):
            found = self._basic(view, request.threshold, with_doubts) if needs_basic else _Found(())
            found = found.with_signs(self._signs(view, page.analyse().staves, request, with_doubts), request.threshold)
            every = found.boxed + found.suspected
            own = [each for each, owner in zip(every, parts.owners(centres_of(every)), strict=True) if owner == index]
            basic += [symbol for symbol in own if symbol.id < len(found.boxed)]
            own = [symbol for symbol in own if symbol.label in request.names]
            ids = {symbol.id: number for number, symbol in enumerate(own, len(boxed) + len(suspected))}
            for symbol in own:
                head = None if symbol.note_head is None else ids.get(symbol.note_head)
                kind = boxed if symbol.id < len(found.boxed) else suspected
                kind.append(replace(symbol, id=ids[symbol.id], label=request.names[symbol.label], note_head=head))
            doubts |= {number: found.doubts[old] for old, number in ids.items() if with_doubts}
        if may_be_illegible and request.threshold != THRESHOLD:
            # Whether a page can be read must not depend on the sensitivity.
            basic = list(self.find(parts.views[0]))
        if may_be_illegible and not _mostly_sure(basic):
            return Detection(page, self.name, reason=Reason.TOO_BLURRED, vocabulary=request.vocabulary)
        hints = worth_a_look(suspected, boxed, doubts) if suspected else ()
        shown = {symbol.id: doubts[symbol.id] for symbol in (*boxed, *hints) if doubts}
        nothing = _NOTHING if request.vocabulary.names == self.basic_vocabulary.names else _NONE_OF_THESE
        return Detection(page, self.name, tuple(boxed), None if boxed else nothing, hints, shown, request.vocabulary)

    def _basic(self, view: View, threshold: float, with_doubts: bool) -> _Found:
        found = self._with_doubts(view, threshold) if with_doubts else _Found(self.find(view, threshold))
        return found._replace(boxed=self._shaped(view, found.boxed), suspected=self._shaped(view, found.suspected))

    def _signs(self, view: View, staves: Sequence[Staff], request: Request, with_faint: bool) -> list[Symbol]:
        """The further signs, from only those networks that the request needs."""
        faintest = min(_FAINTEST_SIGN, request.threshold) if with_faint else request.threshold
        needed = [network for network in self.sign_networks if request.wants_any(network.vocabulary)]
        return [sign for network in needed for sign in find_signs(network, view, faintest, staves)]

    def _shaped(self, view: View, symbols: tuple[Symbol, ...]) -> tuple[Symbol, ...]:
        """The symbols, with each note head's shape."""
        heads = [symbol for symbol in symbols if symbol.is_head]
        if not (self._shapes and heads):
            return symbols
        shapes = iter(head_shapes(self._shapes, view.ink, view.view_points(centres_of(heads))))
        return tuple(replace(symbol, shape=next(shapes)) if symbol.is_head else symbol for symbol in symbols)

    def _with_doubts(self, view: View, threshold: float) -> _Found:
        both = self._candidates(view.ink, _FAINTEST)
        heads, accidentals = ([each for each in kind if each.peak >= threshold] for kind in both)
        faint = [each for kind in both for each in kind if each.peak < threshold]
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
        heads, accidentals = (candidates(maps, kind, threshold, self.basic_vocabulary) for kind in (0, 1))
        return heads, accidentals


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


def detect_accidentals(page: Page, classes: Classes = None, sensitivity: float = 0.0) -> Detection:
    """Every note head and accidental on the page by the shipped model, or the `classes` that `Finder.detect` takes."""
    return shipped_finder().detect(page, classes, sensitivity)
