"""Samplers: staves filled with a few kinds of sign each, so that a network meets hundreds of shapes and hands.

The chances and ranges that are drawn from here are judgements, not measurements.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from staffroom.core.music.vocabulary import BAR_LINE, FURTHER
from staffroom.core.scores.datasets.generated.glyphs import (
    MUSIC_FONTS,
    PIXELS_PER_SPACE,
    glyph_boxes,
    glyph_class,
    glyph_ink,
)
from staffroom.core.scores.datasets.labelled import EVERY_SIGN, TRAINING_PAGE_SPACE, LabelledPage
from staffroom.core.scores.ink import Grey, rescale
from staffroom.core.scores.symbols import Box, Symbol

type PenSigns = Mapping[str, Sequence[Sequence[NDArray[np.float32]]]]
"""For each class, drawings as `(n, 2)` strokes in staff spaces."""
type _Stamp = Callable[[], Grey]
"""Draws one more sign of a class, at `PIXELS_PER_SPACE`."""

BLOCK_REST = "block_rest"
"""The class of a drawing that becomes a whole or a half rest by its place on the staff."""

_SPACE = TRAINING_PAGE_SPACE
_WIDTH, _STAVES, _STAFF_DISTANCE = 40 * _SPACE, 2, 11 * _SPACE
_HEADS = ("E0A0", "E0A2", "E0A3", "E0A4", "E0A9", "E0B8", "E0B9", "E0D9", "E0DB", "E0DD", "E0DE", "E101")


def pen_samplers(signs: PenSigns, count: int, random: Generator) -> Iterator[LabelledPage]:
    """Pages of signs that people drew with a pen. Flags and dots are parts of drawn notes, and so stay unknown."""
    complete = frozenset(FURTHER.kinds) - {"flag", "dot"}
    chances = np.array([3 if name in complete or name == BLOCK_REST else 1 for name in signs], float)
    for _ in range(count):
        pen = int(random.integers(6, 15))
        names = random.choice(list(signs), 10, p=chances / chances.sum()).tolist()
        yield _sampler({name: partial(_drawn, signs[name], pen, random) for name in names}, 5, complete, random)


def font_samplers(count: int, random: Generator) -> Iterator[LabelledPage]:
    """Pages of the music fonts' other glyphs and of made-up notes, on staves of four to six lines."""
    for _ in range(count):
        font = str(random.choice(MUSIC_FONTS, p=[0.25, 0.4, 0.05, 0.05, 0.25]))
        codes = [
            code
            for code, box in glyph_boxes(font).items()
            if code.startswith("E") and not glyph_class(code) and min(box[2:]) > 60 and max(box[2:]) < 1500
        ]
        # Neighbouring codes are alike, as the signs of one notation are.
        near = (random.integers(len(codes)) + random.integers(14, size=3)) % len(codes)
        chosen = [codes[index] for index in [*near, *random.integers(len(codes), size=2)]]
        inks = {code: glyph_ink(font, code) for code in chosen} | _made_up_notes(font, random)
        size, weight = np.exp(random.normal(0.05, 0.15, 2)), random.uniform(0.15, 0.6)
        stamps = {name: partial(_by_hand, ink, size, weight, random) for name, ink in inks.items()}
        yield _sampler(stamps, int(random.choice([4, 5, 5, 6])), frozenset({EVERY_SIGN}), random)


def _sampler(stamps: Mapping[str, _Stamp], lines: int, complete: frozenset[str], random: Generator) -> LabelledPage:
    ink = np.zeros((_STAVES * _STAFF_DISTANCE, _WIDTH), np.uint8)
    signs: list[Symbol] = []
    gap, ruling = random.uniform(0.4, 2), (int(random.integers(110, 256)), int(random.integers(1, 3)))
    for middle in (np.arange(_STAVES) + 0.5) * _STAFF_DISTANCE:
        rows = np.rint(middle + (np.arange(lines) - (lines - 1) / 2) * _SPACE).astype(int)
        for row in rows:
            ink[row : row + ruling[1]] = ruling[0]
        left = 0
        while True:
            name = str(random.choice(list(stamps)))
            mark = rescale(stamps[name](), _SPACE / PIXELS_PER_SPACE)[: _STAFF_DISTANCE - 1]
            height, width = mark.shape
            left += round(gap * random.uniform(0.2, 1.2) * _SPACE)
            if left + width > _WIDTH:
                break
            name, top = _placed(name, height, rows, random)
            top = int(np.clip(top, 0, len(ink) - height))
            area = ink[top : top + height, left : left + width]
            np.maximum(area, mark, out=area)
            signs.append(Symbol(len(signs), name, Box(left, top, width, height)))
            left += width
    return LabelledPage(ink, _SPACE, complete=complete, signs=tuple(signs))


def _placed(name: str, height: int, rows: NDArray[np.int64], random: Generator) -> tuple[str, float]:
    """A sign's class and top, on a staff whose lines lie at these `rows`."""
    if name == BLOCK_REST:
        line = random.choice(rows[1:-1])
        return ("whole_rest", line) if random.random() < 0.5 else ("half_rest", line + 2 - height)
    spread = 0.12 if name == BAR_LINE else 0.5 if name.endswith(("clef", "signature")) else 1.2
    return name, rows.mean() - height / 2 + random.normal(0, spread) * _SPACE


def _drawn(drawings: Sequence[Sequence[NDArray[np.float32]]], pen: int, random: Generator) -> Grey:
    strokes = drawings[int(random.integers(len(drawings)))]
    scale = PIXELS_PER_SPACE * random.uniform(0.62, 0.95) * random.uniform(0.9, 1.1, 2)
    low, high = np.concatenate(strokes).min(0), np.concatenate(strokes).max(0)
    ink = np.zeros(((high - low) * scale + 2 * pen).astype(int)[::-1], np.uint8)
    # A stroke of one point is drawn only if that point is doubled.
    lines = [np.rint((np.vstack([stroke[:1], stroke]) - low) * scale + pen).astype(np.int32) for stroke in strokes]
    cv2.polylines(ink, lines, isClosed=False, color=255, thickness=pen)
    return _trimmed(ink)


def _made_up_notes(font: str, random: Generator) -> dict[str, Grey]:
    """Two heads, each alone and with stems and a flag: signs that differ only in a part."""
    notes, on_axis = {}, random.random() < 0.6
    for code in random.choice(_HEADS, 2, replace=False).tolist():
        head = notes[code] = glyph_ink(font, code)
        length, thickness = round(random.uniform(1.5, 3) * PIXELS_PER_SPACE), int(random.integers(4, 9))
        height, width = head.shape
        x = (width - thickness) // 2 if on_axis else width - thickness
        note = np.pad(head, ((length, 0), (0, PIXELS_PER_SPACE)))
        note[: length + (5 if on_axis else height // 2), x : x + thickness] = 255
        if has_flag := random.random() < 0.25:
            flag = cv2.resize(glyph_ink(font, "E240"), (PIXELS_PER_SPACE * 3 // 4, length * 3 // 4))
            note[: len(flag), x : x + flag.shape[1]] |= flag.astype(np.uint8)
        notes[f"{code} up {has_flag}"], notes[f"{code} down {has_flag}"] = note, np.rot90(note, 2).copy()
    return notes


def _by_hand(glyph: Grey, size: NDArray[np.float64], weight: float, random: Generator) -> Grey:
    """The glyph as one scribe might repeat it: of that `size` and stroke `weight`, and never quite the same."""
    padded = np.pad(glyph, 16)
    ink = cv2.resize(
        padded, np.rint(padded.shape[::-1] * size * np.exp(random.normal(0, 0.07, 2))).astype(int).tolist()
    )
    down, across = np.indices(ink.shape, np.float32)
    across += np.float32(random.normal(0, 0.05)) * (down - len(ink) / 2)
    sways = random.normal(0, 2.5, (2, 2 + len(ink) // 50, 2 + ink.shape[1] // 50)).astype(np.float32)
    across_by, down_by = (cv2.resize(sway, ink.shape[::-1], interpolation=cv2.INTER_CUBIC) for sway in sways)
    soft = cv2.GaussianBlur(cv2.remap(ink, across + across_by, down + down_by, cv2.INTER_LINEAR), (0, 0), 2)
    return _trimmed(np.uint8(255) * (soft > soft.max() * weight * random.uniform(0.7, 1.3)))


def _trimmed(ink: Grey) -> Grey:
    x, y, width, height = cv2.boundingRect(ink)
    return ink[y : y + max(height, 1), x : x + max(width, 1)]
