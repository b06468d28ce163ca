"""The shapes into which a camera smears each point of a page, and recognising them in the page's spectrum.

A shake or a lens that is out of focus wipes out certain spatial frequencies altogether. The gaps that they leave in the
spectrum give their size and direction exactly. Sizes are in pixels of a view, and frequencies in cycles per pixel.
"""

import math
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy import fft, special

from staffroom.core.runtime.caching import once
from staffroom.core.scores.ink import Grey, tiles_around

type Values = NDArray[np.float32]

_TILE = 64
_TILES = 96
_INKED_SHARE = 0.35
"""So many tiles of this side are drawn from this share of a view's places. Tried on validation pages."""
_BAND = (0.04, 0.36)
"""The frequencies that are compared. Below them lies the layout of the music, and above them mostly noise."""
_AXIS_WIDTH = 0.02
"""Staff lines and stems fill the spectrum's two axes with patterns of their own, so those are left out."""
_STREAK_LENGTHS = np.arange(3.5, 20, 0.5)
_DIRECTIONS_PER_PIXEL = 5
_DISC_DIAMETERS = np.arange(4, 14, 0.25)
"""The smears that are looked for. A longer streak is tried in more directions. The steps are judgements."""
_GAP_FLOOR = 0.15
"""Noise fills each gap to about this share of the power beside it. It is a judgement."""
_LEAST_MATCH = 0.7
_LEAST_MATCH_IF_SOFT = 0.48
_SOFT = 1.1
"""The correlation that shows a smear, and the lower one that will do if the inspector's figure is above `_SOFT`.

Staves alone gave up to 0.61 on 262 archive and training pages, and up to 0.43 on the soft ones among them."""


@dataclass(frozen=True)
class Streak:
    """The straight line that a shaking camera draws. Its `direction` is in radians."""

    length: float
    direction: float

    def gain(self, across: Values, down: Values) -> Values:
        """The factor by which this smear weakens each frequency."""
        return np.asarray(np.sinc(self._turns(across, down)), np.float32)

    def envelope(self, across: Values, down: Values) -> Values:
        """The size of the `gain` without its gaps."""
        phase = np.pi * np.abs(self._turns(across, down))
        return np.asarray(1 / phase.clip(1), np.float32)

    def _turns(self, across: Values, down: Values) -> Values:
        """How many waves of each frequency fit along the streak."""
        return self.length * (across * math.cos(self.direction) + down * math.sin(self.direction))


@dataclass(frozen=True)
class Disc:
    """The circle that a lens draws when it is out of focus."""

    diameter: float

    def gain(self, across: Values, down: Values) -> Values:
        """The factor by which this smear weakens each frequency."""
        phase = self._phase(across, down)
        return np.asarray(2 * special.j1(phase) / phase, np.float32)

    def envelope(self, across: Values, down: Values) -> Values:
        """The size of the `gain` without its gaps, from the Bessel function's asymptote."""
        asymptote = math.sqrt(8 / math.pi) / self._phase(across, down) ** 1.5
        return np.asarray(asymptote.clip(max=1), np.float32)

    def _phase(self, across: Values, down: Values) -> Values:
        phase = np.pi * self.diameter * np.hypot(across, down)
        return np.asarray(phase.clip(1e-6), np.float32)


@dataclass(frozen=True)
class Bell:
    """A Gaussian blur, as from a soft lens. It leaves no gaps, so its size has to come from the inspector."""

    deviation: float

    def gain(self, across: Values, down: Values) -> Values:
        """The factor by which this smear weakens each frequency."""
        exponent = -2 * (np.pi * self.deviation) ** 2 * (across**2 + down**2)
        return np.asarray(np.exp(exponent), np.float32)


type Smear = Streak | Disc | Bell


def find_smear(ink: Grey, blur: float) -> Streak | Disc | None:
    """The streak or disc whose gaps show in the spectrum of a view's ink, if any. `blur` is the inspector's figure."""
    if min(ink.shape) < 2 * _TILE:
        return None
    tiles = _inked_tiles(ink)
    taper = np.hanning(_TILE).astype(np.float32)
    amplitudes = np.abs(fft.rfft2(tiles * np.outer(taper, taper)))
    spectrum = np.log1p(amplitudes**2).mean(0)
    catalogue = _catalogue()
    matches = catalogue.patterns @ _ripples(spectrum[catalogue.compared], catalogue.trends)
    least = _LEAST_MATCH_IF_SOFT if blur > _SOFT else _LEAST_MATCH
    return catalogue.smears[int(matches.argmax())] if matches.max() >= least else None


def _inked_tiles(ink: Grey) -> Values:
    """`(n, _TILE, _TILE)`, drawn from the most inked places, where there is more than staff lines."""
    step = _TILE // 2
    rows, columns = (side // step for side in ink.shape)
    amounts = cv2.resize(ink[: rows * step, : columns * step], (columns, rows), interpolation=cv2.INTER_AREA)
    inked = np.argwhere(amounts >= np.quantile(amounts, 1 - _INKED_SHARE))
    cells = np.random.default_rng(0).permutation(inked)[:_TILES]
    return tiles_around(ink, cells[:, ::-1] * step + step // 2, _TILE)


@dataclass(frozen=True)
class _Catalogue:
    """Every smear that is looked for, and the pattern that each leaves in a spectrum."""

    smears: list[Streak | Disc]
    compared: NDArray[np.bool_]
    """Which of a tile's frequencies are used."""
    trends: Values
    """`(n_frequencies, n_trends)`: an orthonormal basis for the smooth shape that any music gives its spectrum."""
    patterns: Values
    """`(n_smears, n_frequencies)`."""


@once
def _catalogue() -> _Catalogue:
    across, down = np.meshgrid(np.float32(fft.rfftfreq(_TILE)), np.float32(fft.fftfreq(_TILE)))
    radius = np.hypot(across, down)
    compared = (radius > _BAND[0]) & (radius < _BAND[1]) & (np.minimum(across, np.abs(down)) > _AXIS_WIDTH)
    across, down, radius = across[compared], down[compared], radius[compared]
    angle = np.arctan2(down, across)
    waves = [np.ones_like(angle), np.cos(2 * angle), np.sin(2 * angle), np.cos(4 * angle), np.sin(4 * angle)]
    shapes = [np.log(radius) ** power * wave for power in range(4) for wave in waves]
    trends = np.linalg.qr(np.column_stack(shapes))[0]
    smears: list[Streak | Disc] = [Disc(diameter) for diameter in _DISC_DIAMETERS.tolist()]
    for length in _STREAK_LENGTHS.tolist():
        # An even number of directions includes both the level and the upright one.
        directions = np.linspace(0, np.pi, 2 * round(length * _DIRECTIONS_PER_PIXEL / 2), endpoint=False)
        smears += [Streak(length, direction) for direction in directions.tolist()]
    powers = [each.gain(across, down) ** 2 + _GAP_FLOOR * each.envelope(across, down) ** 2 for each in smears]
    return _Catalogue(smears, compared, trends, _ripples(np.log(powers), trends))


def _ripples(log_spectra: Values, trends: Values) -> Values:
    """What is left of each spectrum without its smooth shape, at a length of 1."""
    left = log_spectra - log_spectra @ trends @ trends.T
    lengths = np.linalg.norm(left, axis=-1, keepdims=True).clip(1e-6)
    return np.asarray(left / lengths, np.float32)
