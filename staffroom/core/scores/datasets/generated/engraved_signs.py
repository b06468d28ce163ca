"""Reading the boxes of clefs, rests, flags, dots, time signatures and bar lines off a page that Verovio drew."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
from lxml import etree

from staffroom.core.music.vocabulary import BAR_LINE
from staffroom.core.scores.datasets.generated.glyphs import glyph_boxes, glyph_class
from staffroom.core.scores.symbols import Box, Symbol

_UNITS_PER_PIXEL = 10
_MARGIN = 50
"""Verovio's page margin, in pixels before the zoom."""


def glyph_code(use: etree._Element) -> str:
    """The SMuFL code of the glyph that a `<use>` element draws."""
    return use.get("{http://www.w3.org/1999/xlink}href", "")[1:5]


def is_hidden(element: etree._Element) -> bool:
    """Whether the element is laid out but not drawn."""
    return any(parent.get("visibility") == "hidden" for parent in element.iterancestors())


def numbers_in(text: str) -> list[float]:
    """The numbers of an SVG attribute, such as a transform or a path."""
    return [float(number) for number in re.findall(r"-?[\d.]+", text)]


def glyph_box(use: etree._Element, glyph: Box) -> Box:
    """The box, in the SVG's units, into which a `<use>` element puts a glyph."""
    x, y, wide, tall = numbers_in(use.get("transform", ""))
    return Box(x + glyph.x * wide, y - (glyph.y + glyph.height) * tall, glyph.width * wide, glyph.height * tall)


def page_box(box: Box, zoom: float) -> Box:
    """A box in the SVG's units as one in the page's pixels."""
    return Box(*((np.divide(box, _UNITS_PER_PIXEL) + np.array([_MARGIN, _MARGIN, 0, 0])) * zoom).tolist())


def engraved_signs(svg: etree._Element, font: str, zoom: float) -> tuple[Symbol, ...]:
    """Each sign of the further shipped classes. Two voices that share a sign give it once."""
    found = dict.fromkeys([*_glyphs(svg, font), *_dots(svg), *((BAR_LINE, box) for box in _bar_lines(svg))])
    return tuple(Symbol(number, label, page_box(box, zoom)) for number, (label, box) in enumerate(found))


def _glyphs(svg: etree._Element, font: str) -> Iterator[tuple[str, Box]]:
    metres = defaultdict(list)
    for use in svg.iterfind(".//{*}use"):
        code, group = glyph_code(use), use.getparent()
        if group is None or is_hidden(use) or code not in glyph_boxes(font):
            continue
        if "meterSig" in group.get("class", "").split():
            metres[group].append(glyph_box(use, glyph_boxes(font)[code]))
        elif label := glyph_class(code):
            yield label, glyph_box(use, glyph_boxes(font)[code])
    yield from (("time_signature", _around(digits)) for digits in metres.values())


def _dots(svg: etree._Element) -> Iterator[tuple[str, Box]]:
    for dot in svg.iterfind(".//{*}g[@class='dots']/{*}ellipse"):
        if not is_hidden(dot):
            x, y, radius = (float(dot.get(name, "0")) for name in ("cx", "cy", "rx"))
            yield "dot", Box(x - radius, y - radius, 2 * radius, 2 * radius)


def _bar_lines(svg: etree._Element) -> Iterator[Box]:
    """Verovio draws a bar line in pieces, staff by staff and gap by gap. The line that opens a system counts too."""
    pieces = defaultdict(list)
    for path in svg.iterfind(".//{*}path[@stroke-width]"):
        group, ends = path.getparent(), numbers_in(path.get("d", ""))
        if group is not None and group.get("class") in ("barLine", "system") and len(ends) == 4 and not is_hidden(path):
            (x, start, _, end), width = ends, float(path.get("stroke-width", "0"))
            pieces[x].append(Box(x - width / 2, min(start, end), width, abs(end - start)))
    for column in pieces.values():
        line, *lower = sorted(column, key=lambda piece: piece.y)
        for piece in lower:
            if piece.y > line.y + line.height + _UNITS_PER_PIXEL:
                yield line
                line = piece
            line = _around([line, piece])
        yield line


def _around(boxes: Sequence[Box]) -> Box:
    left, top = min(box.x for box in boxes), min(box.y for box in boxes)
    right, bottom = max(box.x + box.width for box in boxes), max(box.y + box.height for box in boxes)
    return Box(left, top, right - left, bottom - top)
