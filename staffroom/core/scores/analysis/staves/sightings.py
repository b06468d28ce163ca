"""Where narrow vertical strips of a page show a staff.

In a strip, a staff is a few evenly spaced peaks of ink, however faint, skewed or bent it is.

The tuned numbers here are judgements, not measurements.
"""

from dataclasses import dataclass
from functools import reduce
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from staffroom.core.scores.analysis.staves.staff import USUAL_LINES, line_offsets
from staffroom.core.scores.ink import Grey

type Floats = NDArray[np.float32]

STRIP = 16
"""The width of a strip, in pixels."""

_SPACES = (5, 130)
"""The least and the most staff space that is looked for, in pixels."""
_FAINTEST_LINE = 0.012
"""How much darker than its gaps a line must be, where 1 is full ink."""


class Sightings(NamedTuple):
    """The places at which a strip shows a staff. Each array is `(n,)`, and `y` is that of the middle line."""

    x: Floats
    y: Floats
    strength: Floats

    def select(self, chosen: NDArray[np.bool_]) -> Sightings:
        """Those for which the `(n,)` mask is true."""
        return Sightings(*(values[chosen] for values in self))


@dataclass(frozen=True, eq=False)
class Strips:
    """A picture's ink in narrow vertical strips. Both arrays are `(height, n_strips)`, from 0 for paper to 1."""

    profiles: Floats
    """The mean ink across each strip."""
    unbroken: Floats
    """The faintest point of what crosses each strip. Lines of text have gaps, staff lines do not."""

    @classmethod
    def of(cls, ink: Grey) -> Strips | None:
        """Cut the ink into strips. None if the picture is too small for a staff."""
        count = ink.shape[1] // STRIP
        if count < 3 or len(ink) < 6 * _SPACES[0]:
            return None
        ink = ink[:, : count * STRIP]
        sums = cv2.reduce(ink.reshape(-1, STRIP), 1, cv2.REDUCE_SUM, dtype=cv2.CV_32S)
        thickened = cv2.dilate(ink, np.ones((5, 2), np.uint8))
        faintest = cv2.erode(thickened, np.ones((1, STRIP), np.uint8))[:, STRIP // 2 :: STRIP]
        profiles = np.divide(sums.reshape(-1, count), 255 * STRIP, dtype=np.float32)
        return cls(profiles, np.asarray(faintest / 255, np.float32))

    def widened(self) -> Strips:
        """Each strip averaged with its neighbours, so that a faint line that has broken into dots adds up again."""
        wide = np.asarray(cv2.blur(self.profiles, (5, 1)), np.float32)
        return Strips(wide, wide)

    def long_and_thin(self) -> Floats:
        """The profiles of what runs through three strips, as no letter does, and is no band of text."""
        thin = cv2.morphologyEx(self.unbroken, cv2.MORPH_TOPHAT, np.ones((15, 1), np.uint8))
        return np.asarray(np.minimum(self.profiles, cv2.erode(thin, np.ones((1, 3), np.uint8))), np.float32)

    def thin_lines(self, space: float) -> Floats:
        """How far each point stands out from the gaps that would lie around it on a staff of that `space`."""
        profiles, unbroken = self.profiles, self.unbroken
        gaps = np.maximum(_shifted(profiles, -0.4 * space), _shifted(profiles, 0.4 * space))
        slack = np.ones((max(1, round(space / 12)) * 2 + 1, 1), np.uint8)
        standing_out = np.minimum(profiles - gaps, 2 * unbroken).clip(0)
        return np.asarray(cv2.dilate(standing_out, slack), np.float32)

    def sightings(self, space: float, further: float, count: int = USUAL_LINES) -> Sightings:
        """Where a strip shows `count` thin lines and no more. `further` is how much one more counts against them."""
        lines = self.thin_lines(space)
        above, *own, below = (line_offsets(count + 2) * space).tolist()
        staff = reduce(np.minimum, (_shifted(lines, offset) for offset in own))
        staff -= further * np.maximum(_shifted(lines, above), _shifted(lines, below))
        staff = np.asarray(cv2.blur(staff.clip(0), (1, 3)), np.float32)
        # The tiny ramp leaves one peak on each plateau.
        ranked = staff + np.arange(len(staff), dtype=np.float32)[:, None] % 1024 * 1e-7
        peaks = ranked == cv2.dilate(ranked, np.ones((round(4 * space) | 1, 1), np.uint8))
        y, strip = np.divmod(np.flatnonzero(peaks & (staff > _FAINTEST_LINE)), staff.shape[1])
        return Sightings(((strip + 0.5) * STRIP).astype(np.float32), y.astype(np.float32), np.sqrt(staff[y, strip]))


def likely_spaces(profiles: Floats) -> list[float]:
    """The distances at which lines repeat down the strips, strongest first. One is probably the staff space."""
    ridges = np.sqrt(profiles[:, ::2])
    ridges = (ridges - cv2.blur(ridges, (1, 15))).clip(0, 0.15)
    ridges = cv2.blur(ridges - ridges.mean(0), (1, 2))
    length = cv2.getOptimalDFTSize(len(ridges) + 4 * _SPACES[1])
    power = (np.abs(np.fft.rfft(ridges, length, axis=0)) ** 2).sum(1)
    fine = 8
    correlation = np.fft.irfft(power, fine * length)
    lags = np.arange(fine * _SPACES[0], fine * min(_SPACES[1], len(profiles) // 5))
    # A staff repeats at one to four spaces, and has gaps halfway between.
    fit = sum((5 - k) * (correlation[k * lags] - correlation[k * lags - lags // 2]) for k in range(1, 5))
    fit = np.asarray(fit)
    peaks = np.flatnonzero((fit[1:-1] > fit[:-2]) & (fit[1:-1] >= fit[2:])) + 1
    return [float(lags[peak] / fine) for peak in peaks[np.argsort(-fit[peaks])]]


def distinct(spaces: list[float]) -> list[float]:
    """The first three of the spaces that differ from each other by over a tenth."""
    kept: list[float] = []
    for space in spaces:
        if all(abs(space / other - 1) > 0.1 for other in kept):
            kept.append(space)
    return kept[:3]


def _shifted(values: Floats, rows: float) -> Floats:
    """`result[y] = values[y + rows]`, zero outside."""
    shift, shifted = round(rows), np.empty_like(values)
    kept = values[shift:] if shift >= 0 else values[:shift]
    start = min(max(0, -shift), len(values))
    shifted[:start], shifted[start : start + len(kept)], shifted[start + len(kept) :] = 0, kept, 0
    return shifted
