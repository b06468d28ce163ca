"""Printed pages with exact boxes, engraved by Verovio.

The chances and ranges that are drawn from here are judgements, not measurements.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import verovio
from lxml import etree
from PIL import ImageFont

from staffroom.core.errors import StaffroomError
from staffroom.core.music.vocabulary import BLACK, HALF, NOTE_HEAD, SHIPPED_CLASSES, WHOLE
from staffroom.core.scores.datasets.generated.engraved_signs import (
    engraved_signs,
    glyph_box,
    glyph_code,
    is_hidden,
    numbers_in,
    page_box,
)
from staffroom.core.scores.datasets.generated.glyphs import VEROVIO_DATA, glyph_boxes, svg_ink
from staffroom.core.scores.datasets.labelled import TRAINING_PAGE_SPACE, LabelledPage
from staffroom.core.scores.symbols import Symbol

_ACCIDENTALS = {"E260": "flat", "E261": "natural", "E262": "sharp", "E263": "double_sharp", "E264": "double_flat"}
"""The class of each SMuFL code."""
_SHAPES = {"E0A0": WHOLE, "E0A1": WHOLE, "E0A2": WHOLE, "E0A3": HALF}
"""The shape of each head that is not black. A breve counts as whole."""


def open_music(music: str, options: Mapping[str, Any]) -> verovio.toolkit:
    """A Verovio toolkit that has laid out this Humdrum, MEI, MusicXML or ABC text."""
    verovio.enableLog(verovio.LOG_OFF)
    toolkit = verovio.toolkit(False)
    toolkit.setResourcePath(str(VEROVIO_DATA))
    toolkit.setOptions({"header": "none", "footer": "none", "breaks": "auto", **options})
    if not toolkit.loadData(music) or not toolkit.getPageCount():
        raise StaffroomError("Verovio cannot read this music.")
    return toolkit


def engrave(
    music: str,
    options: Mapping[str, Any] | None = None,
    *,
    zoom: float = 1.0,
    staves: bool = True,
    text_font: Path | None = None,
    random: np.random.Generator | None = None,
) -> Iterator[LabelledPage]:
    """The pages of Humdrum, MEI, MusicXML or ABC text, with Verovio's `options`.

    With `random`, they come in any order, and their glyphs get the proportions of some other engraver's punches.
    """
    settings = {"font": "Leipzig", **(options or {})}
    toolkit = open_music(music, settings)
    numbers = list(range(1, toolkit.getPageCount() + 1))
    for number in random.permutation(numbers).tolist() if random else numbers:
        svg = etree.fromstring(toolkit.renderToSVG(number).encode(), etree.XMLParser(resolve_entities=False))
        if not staves:
            for line in svg.findall(".//{*}g[@class='staff']/{*}path"):
                line.set("visibility", "hidden")
        symbols = _place_symbols(svg, settings["font"], zoom, random)
        face = (str(text_font), ImageFont.truetype(text_font).getname()[0]) if text_font else (None, None)
        ink = svg_ink(etree.tostring(svg, encoding="unicode"), zoom, *face)
        signs = engraved_signs(svg, settings["font"], zoom)
        yield LabelledPage(ink, TRAINING_PAGE_SPACE * zoom, symbols, frozenset(SHIPPED_CLASSES.kinds), signs=signs)


def _classes(element: etree._Element | None) -> list[str]:
    return [] if element is None else element.get("class", "").split()


def _place_symbols(
    svg: etree._Element, font: str, zoom: float, random: np.random.Generator | None
) -> tuple[Symbol, ...]:
    """Read the boxes off the SVG. With `random`, stretch the glyphs in it first."""
    stretches: dict[str, Any] = defaultdict(lambda: random.uniform((0.8, 0.85), 1.15) if random else (1, 1))
    symbols: list[Symbol] = []
    head_at: dict[tuple[int, int], int] = {}
    head_of: dict[etree._Element, int] = {}
    accidentals = []
    for use in svg.iterfind(".//{*}use"):
        code, group = glyph_code(use), use.getparent()
        is_head = "notehead" in _classes(group)
        if is_hidden(use) or not (is_head or code in _ACCIDENTALS) or code not in glyph_boxes(font):
            continue
        glyph = glyph_boxes(font)[code]
        x, y, wide, tall = numbers_in(use.get("transform", ""))
        across, upward = stretches[code]
        if is_head:
            tall *= upward**0.7  # A narrower head would leave its stem.
        else:
            x += (1 - across) * wide * glyph.width + (random.uniform(-15, 35) if random else 0)
            wide, tall = wide * across, tall * upward
        use.set("transform", f"translate({x}, {y}) scale({wide}, {tall})")
        box = page_box(glyph_box(use, glyph), zoom)
        note = next((parent for parent in use.iterancestors() if "note" in _classes(parent)), None)
        if not is_head:
            accidentals.append((_ACCIDENTALS[code], box, note, "keyAccid" in _classes(group)))
        elif note is not None:
            # Two voices in unison share one head.
            head_of[note] = head_at.setdefault((round(x), round(y)), len(symbols))
            if head_of[note] == len(symbols):
                symbols.append(Symbol(len(symbols), NOTE_HEAD, box, shape=_SHAPES.get(code, BLACK)))
    for label, box, note, in_key in accidentals:
        head = None if note is None else head_of.get(note)
        symbols.append(Symbol(len(symbols), label, box, note_head=head, key_signature=in_key))
    return tuple(symbols)
