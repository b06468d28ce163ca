"""Pages without music: titles, prose, ornament, pictures and empty staves.

The chances and ranges that are drawn from here are judgements, not measurements.
"""

import string
from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from staffroom.core.scores.datasets.labelled import TRAINING_PAGE_SPACE, LabelledPage
from staffroom.core.scores.ink import Grey

_SIDE = 1100
_LETTERS = list("eeeaaaooodddbbbppqgiinnrrsstthhll" + string.ascii_lowercase)
"""The alphabet, with the round letters that look most like notes and flats repeated."""
_TEXTURE, _TABLE, _ORNAMENT, _SCRIBBLE = range(4)
"""The kinds of picture."""


def random_words(random: np.random.Generator, count: int) -> str:
    """So many made-up words and numbers, in lower case, title case or capitals."""

    def word() -> str:
        alphabet = list(string.digits) if random.random() < 0.1 else _LETTERS
        return "".join(random.choice(alphabet, random.integers(1, 9))) + str(random.choice(list("     .,:")))

    words = " ".join(word().strip() for _ in range(count))
    return [words, words, words.title(), words.upper()][random.integers(4)]


def write(ink: Grey, text: str, at: tuple[float, float], size: float, font: Path | None, bold: float = 0) -> None:
    """Add text to `ink`, in place."""
    face = ImageFont.truetype(font, size) if font else ImageFont.load_default(size)
    x, y = round(at[0]), round(at[1])
    area = ink[y : y + round(1.8 * size), x : x + round(size * (len(text) + 1))]
    if area.size:
        image = Image.fromarray(area.copy())
        ImageDraw.Draw(image).text((bold, bold), text, 255, face, stroke_width=bold)
        area[:] = np.asarray(image)


def any_font(random: np.random.Generator, fonts: Sequence[Path]) -> Path | None:
    """One of the fonts at random, or None for the plain built-in one if there are none."""
    return fonts[int(random.integers(len(fonts)))] if fonts else None


def page_without_music(random: np.random.Generator, fonts: Sequence[Path]) -> LabelledPage:
    """A random page of text, perhaps with pictures and empty staves, on which nothing must be found."""
    ink = np.zeros((_SIDE, _SIDE), np.uint8)
    y = 10.0
    while y < _SIDE:
        size, font = float(np.exp(random.uniform(np.log(18), np.log(170)))), any_font(random, fonts)
        bold = random.choice([0, 0, 0, size / 50, size / 25])
        for _ in range(random.integers(1, 2 + round(150 / size))):
            write(ink, random_words(random, round(400 / size)), (random.uniform(0, 200), y), size, font, bold)
            y += size * random.uniform(1, 1.5)
        y += random.uniform(0, 50)
    if random.random() < 0.35:
        _rule_staves(ink, random)
    for _ in range(random.integers(4)):
        _add_picture(ink, random)
    return LabelledPage(ink, TRAINING_PAGE_SPACE)


def _rule_staves(ink: Grey, random: np.random.Generator) -> None:
    ink[random.integers(_SIDE) :] = 0
    pitch, thickness = random.integers(7, 12) * TRAINING_PAGE_SPACE, random.integers(1, 5)
    for top in range(20, _SIDE, pitch):
        for line in range(5):
            y = top + line * TRAINING_PAGE_SPACE
            ink[y : y + thickness, 40:-40] = 255
        for x in random.integers(40, _SIDE - 40, random.integers(6)):
            ink[top : top + 4 * TRAINING_PAGE_SPACE, x : x + thickness + 1] = 255


def _add_picture(ink: Grey, random: np.random.Generator) -> None:
    """A texture, a repeated ornament, a table or a scribble, in a frame."""
    height, width = (int(side) for side in random.integers(60, 450, 2))
    kind = random.integers(4)
    if kind == _TEXTURE:
        grain = random.random([side // int(random.integers(2, 30)) for side in (height, width)])
        texture = cv2.resize(grain, (width, height), interpolation=cv2.INTER_CUBIC)
        picture = np.asarray(((texture - random.uniform(0.3, 0.9)) * random.choice([2, 20])).clip(0, 1) * 255, np.uint8)
    else:
        side = int(random.integers(15, 90)) if kind != _SCRIBBLE else max(height, width)
        tile = np.zeros((side, side), np.uint8)
        if kind == _TABLE:
            cv2.rectangle(tile, (0, 0), (side, side), 255, int(random.integers(1, 5)))
        else:
            for _ in range(random.integers(1, 3 + side // 15)):
                centre, axes = random.integers(0, side, 2).tolist(), random.integers(2, 3 + side // 3, 2).tolist()
                arc = (random.uniform(0, 360), 0, random.uniform(90, 500))
                cv2.ellipse(tile, centre, axes, *arc, 255, int(random.choice([1, 2, 3, 5])), cv2.LINE_AA)
        picture = np.tile(tile, (height // side + 1, width // side + 1))[:height, :width].copy()
    cv2.rectangle(picture, (0, 0), (width, height), 255, int(random.integers(1, 20)))
    top, left = random.integers(_SIDE - height), random.integers(_SIDE - width)
    ink[top : top + height, left : left + width] = picture
