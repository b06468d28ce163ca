"""The glyphs of Verovio's music fonts, by their SMuFL code."""

import re
from functools import cache
from importlib.resources import files

import cv2
import numpy as np
import resvg_py
from lxml import etree

from staffroom.core.scores.ink import Grey
from staffroom.core.scores.symbols import Box

MUSIC_FONTS = ("Leipzig", "Bravura", "Gootville", "Leland", "Petaluma")
VEROVIO_DATA = files("verovio") / "data"
PIXELS_PER_SPACE = 50
"""The staff space at which `glyph_ink` draws."""

_UNITS_PER_SPACE = 250
_CLASSES = {
    "g_clef": "E05[0-6]|E07A",
    "c_clef": "E05[CD]|E07B",
    "f_clef": "E06[2-6]|E07C",
    "whole_rest": "E4E3|E4F4",
    "half_rest": "E4E4|E4F5",
    "quarter_rest": "E4E5|E4F2",
    "eighth_rest": "E4E6",
    "sixteenth_rest": "E4E7",
    "flag": "E24.",
    "time_signature": "E08[AB]",
}
"""A regular expression for the codes of each further class that has glyphs of its own."""


def glyph_class(code: str) -> str | None:
    """The further shipped class that a glyph shows, if any."""
    return next((label for label, codes in _CLASSES.items() if re.fullmatch(codes, code)), None)


@cache
def glyph_boxes(font: str) -> dict[str, Box]:
    """Each glyph's box by its code, in font units with y upward. A glyph that the font lacks comes from Leipzig."""
    boxes = {} if font == "Leipzig" else glyph_boxes("Leipzig")
    glyphs = etree.fromstring((VEROVIO_DATA / f"{font}.xml").read_bytes()).findall("g")
    return boxes | {glyph.get("c", ""): Box(*(float(glyph.get(side, "0")) for side in "xywh")) for glyph in glyphs}


@cache
def glyph_ink(font: str, code: str) -> Grey:
    """A picture of one glyph, cut to its box, with 255 for ink."""
    file = VEROVIO_DATA / font / f"{code}.xml"
    if not file.is_file():
        return glyph_ink("Leipzig", code)
    x, y, width, height = glyph_boxes(font)[code]
    frame = f'width="{width}" height="{height}" viewBox="{x} {-y - height} {width} {height}"'
    svg = f'<svg xmlns="http://www.w3.org/2000/svg" {frame}>{file.read_text(encoding="utf-8")}</svg>'
    return svg_ink(svg, zoom=PIXELS_PER_SPACE / _UNITS_PER_SPACE)


def svg_ink(svg: str, zoom: float, font_file: str | None = None, family: str | None = None) -> Grey:
    """Draw an SVG, with 255 for ink. Its text is set in the given font alone, so that no computer's fonts matter."""
    fonts = [font_file] if font_file else []
    png = resvg_py.svg_to_bytes(
        svg, background="white", zoom=zoom, skip_system_fonts=True, font_files=fonts, serif_family=family
    )
    return 255 - np.asarray(cv2.imdecode(np.frombuffer(png, np.uint8), cv2.IMREAD_GRAYSCALE), np.uint8)
