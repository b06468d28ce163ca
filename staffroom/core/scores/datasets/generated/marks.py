"""Adding the marks that real editions have around their notes, and that a finder could take for accidentals.

The chances and ranges that are drawn from here are judgements, not measurements.
"""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from staffroom.core.music.vocabulary import BLACK, NOTE_HEAD
from staffroom.core.scores.datasets.generated.glyphs import MUSIC_FONTS, PIXELS_PER_SPACE, glyph_class, glyph_ink
from staffroom.core.scores.datasets.generated.lettering import any_font, random_words, write
from staffroom.core.scores.datasets.labelled import LabelledPage
from staffroom.core.scores.ink import Grey
from staffroom.core.scores.symbols import Box, Symbol, box_array, overlaps

_ORNAMENTS = ["E566", "E567", "E568", "E56C", "E56D"]
_STRAY_GLYPHS = [
    *("E650", "E655", "E655", "E655"),  # Pedal marks
    *("E520", "E521", "E521", "E522", "E523", "E524", "E525"),  # The letters of dynamics
    *("E220", "E221", "E222", "E240", "E241", "E242"),  # Tremolo strokes and flags
    *("E4E5", "E4E6", "E4E7", "E4A0", "E4AC", "E4C0"),  # Rests, accents and the fermata
    "E4F2",  # The old quarter rest, which mirrors an eighth rest
    *("E047", "E048", "E050", "E05C", "E062", "E084", "E08A", "E08B"),  # Segno, coda, clefs and metres
    *_ORNAMENTS,
]
_ACCIDENTALS = {"flat": "E260", "natural": "E261", "sharp": "E262"}


def mark_up(page: LabelledPage, music_font: str, fonts: Sequence[Path], random: np.random.Generator) -> LabelledPage:
    """Draw random marks on the page's ink, in place, and return the page with the symbols that this adds or changes."""
    if not page.is_head.any():
        return page
    editor = _Editor(page, music_font, fonts, random)
    heads = [symbol for symbol in page.symbols if symbol.is_head]
    for mark, most in (
        (editor.fingering_above, 40),
        (editor.word, 14),
        (editor.sign, 40),
        (editor.ornament, 4),
        (editor.fingering_beside, 40),
        (editor.arpeggio, 8),
        (editor.dots, 14),
        (editor.slash, 8),
    ):
        for index in random.integers(len(heads), size=random.integers(1 + min(most, len(heads) * most // 150))):
            mark(heads[index].box)
    for index, symbol in enumerate(page.symbols):
        if symbol.note_head is not None and (chance := random.random()) < 0.14:
            if chance < 0.04:
                editor.bracket(symbol.box)
            elif symbol.label == "flat":
                editor.double_the_flat(index)
    hard = np.array(editor.places).reshape(-1, 2)
    return replace(
        page, symbols=tuple(editor.symbols), signs=tuple(editor.signs), unknown=tuple(editor.unclear), hard=hard
    )


class _Editor:
    """Draws marks near a page's notes, never over a symbol or another mark. Sizes are in staff spaces."""

    def __init__(self, page: LabelledPage, music_font: str, fonts: Sequence[Path], random: np.random.Generator) -> None:
        self.symbols = list(page.symbols)
        self.signs = list(page.signs)
        self.unclear: list[Symbol] = []
        """Marks that look like a further sign but stand where none would, such as a flag without a stem."""
        self.places: list[tuple[float, float]] = []
        self._ink, self._space = page.ink, page.staff_space
        self._music_font, self._fonts, self._random = music_font, fonts, random
        self._taken = box_array([*page.symbols, *page.signs])

    def fingering_above(self, head: Box) -> None:
        self._near(head, self._digit(), self._random.uniform(0.8, 1.3))

    def fingering_beside(self, head: Box) -> None:
        self._beside(head, self._digit(), self._random.uniform(0.7, 1.2))

    def word(self, head: Box) -> None:
        self._near(head, self._text(random_words(self._random, 1)), self._random.uniform(1.2, 2.4))

    def sign(self, head: Box) -> None:
        code = str(self._random.choice(_STRAY_GLYPHS)) if self._random.random() < 0.93 else ""
        glyph = self._glyph([code]) if code else self._rosette()
        box = self._near(head, glyph, len(glyph) / PIXELS_PER_SPACE * self._random.uniform(0.6, 1.15))
        if box and (label := glyph_class(code)):
            (self.signs if label.endswith(("rest", "clef")) else self.unclear).append(Symbol(0, label, box))

    def ornament(self, head: Box) -> None:
        """Draw an ornament with a small accidental above it, which has no note head."""
        label, glyph = str(self._random.choice(list(_ACCIDENTALS))), self._glyph(_ORNAMENTS)
        if below := self._near(head, glyph, len(glyph) / PIXELS_PER_SPACE):
            height = self._random.uniform(1.5, 2.1)
            at = (below.centre[0], below.y - (height / 2 + 0.2) * self._space)
            if box := self._put(self._glyph([_ACCIDENTALS[label]]), height, at):
                self.symbols.append(Symbol(len(self.symbols), label, box))

    def arpeggio(self, head: Box) -> None:
        waves = int(self._random.integers(3, 9))
        wiggle = np.rot90(np.tile(self._glyph(["EAA9", "EAAA"]), (1, waves)))
        self._beside(head, wiggle, waves * self._random.uniform(0.6, 1.1))

    def dots(self, head: Box) -> None:
        """Draw the dots of a dotted chord that is set close before the note."""
        dot, (rows, columns) = np.zeros((50, 30), np.uint8), self._random.integers((1, 1), (5, 3))
        cv2.circle(dot, (15, 25), int(self._random.integers(8, 14)), 255, -1)
        if box := self._beside(head, np.tile(dot, (rows, columns)), float(rows)):
            self.unclear.append(Symbol(0, "dot", box))

    def slash(self, head: Box) -> None:
        """Draw a grace note with a stroke through its flag."""
        random, note = self._random, np.zeros((150, 110), np.uint8)
        flag = cv2.resize(self._glyph(["E240"]), (int(random.integers(30, 50)), int(random.integers(80, 115))))
        note[: len(flag), 50 : 50 + flag.shape[1]] = flag
        cv2.line(note, (50, 0), (50, 128), 255, int(random.integers(3, 7)))
        ends = random.integers((15, 50, 80, 5), (35, 95, 108, 40)).tolist()
        cv2.line(note, ends[:2], ends[2:], 255, int(random.integers(3, 8)))
        cv2.ellipse(note, (33, 132), (21, 14), -25, 0, 360, 255, -1)
        if box := self._beside(head, note, random.uniform(2.4, 3.2)):
            scale = box.height / len(note)
            own_head = Box(box.x + 13 * scale, box.y + 116 * scale, 40 * scale, 32 * scale)
            self.symbols.append(Symbol(len(self.symbols), NOTE_HEAD, own_head, shape=BLACK))
            own_flag = Box(box.x + 50 * scale, box.y, flag.shape[1] * scale, len(flag) * scale)
            self.signs.append(Symbol(0, "flag", own_flag))

    def bracket(self, accidental: Box) -> None:
        height = self._random.uniform(1.8, 2.8)
        for side, code in zip((-1, 1), [("E26A", "E26B"), ("E26C", "E26D")][self._random.integers(2)], strict=True):
            x = accidental.centre[0] + side * (accidental.width / 2 + 0.25 * self._space)
            self._put(self._glyph([code]), height, (x, accidental.centre[1]), anyway=True)

    def double_the_flat(self, index: int) -> None:
        """Make a flat double by striking it twice, as engravers did. Fonts join the two."""
        box = self.symbols[index].box
        step = box.width + self._random.uniform(-0.05, 0.35) * self._space
        flat = cv2.resize(glyph_ink(self._music_font, "E260"), (round(4 * box.width), round(4 * box.height)))
        if self._put(np.asarray(flat, np.uint8), box.height / self._space, (box.centre[0] - step, box.centre[1])):
            wider = box._replace(x=box.x - step, width=box.width + step)
            self.symbols[index] = replace(self.symbols[index], label="double_flat", box=wider)

    def _glyph(self, codes: Sequence[str]) -> Grey:
        return glyph_ink(str(self._random.choice(MUSIC_FONTS)), str(self._random.choice(codes)))

    def _digit(self) -> Grey:
        digit = self._random.integers(1, 6)
        return self._glyph([f"E08{digit}", f"E88{digit}"]) if self._random.random() < 0.5 else self._text(str(digit))

    def _text(self, text: str) -> Grey:
        ink = np.zeros((110, 60 * len(text) + 70), np.uint8)
        write(ink, text, (5, 0), 60, any_font(self._random, self._fonts), int(self._random.choice([0, 1, 2])))
        x, y, width, height = cv2.boundingRect(ink)
        return ink[y : y + max(height, 1), x : x + max(width, 1)]

    def _rosette(self) -> Grey:
        ink, petals = np.zeros((80, 80), np.uint8), int(self._random.integers(3, 5))
        for angle in np.arange(petals) * 180 / petals + self._random.uniform(0, 60):
            cv2.ellipse(ink, (40, 40), (38, int(self._random.integers(4, 11))), angle, 0, 360, 255, -1)
        return ink

    def _near(self, head: Box, mark: Grey, height: float) -> Box | None:
        away = self._random.normal(0, 0.7), self._random.choice([-1, 1]) * (height / 2 + self._random.uniform(0.7, 5))
        return self._put(mark, height, (head.centre[0] + away[0] * self._space, head.centre[1] + away[1] * self._space))

    def _beside(self, head: Box, mark: Grey, height: float) -> Box | None:
        """Put a mark where the note's accidental would stand."""
        left = (height * mark.shape[1] / len(mark) / 2 + self._random.uniform(0.05, 0.8)) * self._space
        return self._put(mark, height, (head.x - left, head.centre[1] + self._random.normal(0, 0.3) * self._space))

    def _put(self, mark: Grey, height: float, at: tuple[float, float], *, anyway: bool = False) -> Box | None:
        rows = max(1, round(height * self._space))
        columns = max(1, round(rows * mark.shape[1] / len(mark)))
        x, y = round(at[0] - columns / 2), round(at[1] - rows / 2)
        area, box = self._ink[max(y, 0) : y + rows, max(x, 0) : x + columns], Box(x, y, columns, rows)
        if min(x, y) < 0 or area.shape != (rows, columns):
            return None
        if not anyway and (overlaps(np.array([box], float), self._taken).max() > 0.03 or area.mean() > 85):
            return None
        np.maximum(
            area, cv2.resize(np.ascontiguousarray(mark), (columns, rows), interpolation=cv2.INTER_AREA), out=area
        )
        self._taken = np.vstack([self._taken, box])
        self.places.append(box.centre)
        return box
