"""Working out the sharp ink that a known smear would have turned into a page's blurred ink."""

import numpy as np
import torch
from scipy import fft

from staffroom.core.scores.analysis.focus.smears import Bell, Disc, Smear, Streak
from staffroom.core.scores.ink import Grey

_CAUTION = {Streak: 0.06, Disc: 0.005, Bell: 0.005}
"""The method's penalty: more gives less noise and less detail. It and the rounds were tuned on validation pages."""
_ROUNDS = {Streak: 10, Disc: 16, Bell: 18}
_OVERSHOOT = 1.7
"""The usual over-relaxation, which about halves the rounds that are needed."""
_MARGIN = 24
"""Blank pixels that keep one edge's ink from wrapping round to the other."""
_FAINTEST_INK = 0.1
_FULL_INK_QUANTILE = 0.95


def deconvolved(depth: Grey, smear: Smear, gamma: float = 1.0) -> Grey:
    """Sharp ink at full contrast, from ink whose contrast has not been stretched.

    It minimises |smear * sharp - depth|² for 0 <= sharp <= 1, by the alternating direction method of multipliers. Most
    of a page is bare paper, so the lower bound restores much of what the smear has wiped out. The shades
    are raised to the power `gamma` first, to get back the light that the smear mixed.
    """
    height, width = depth.shape
    rows, columns = (fft.next_fast_len(side + _MARGIN, real=True) for side in depth.shape)
    padded = torch.from_numpy(np.pad(depth, [(0, rows - height), (0, columns - width)]))
    blurred = 1 - (1 - padded / 255) ** gamma
    across, down = fft.rfftfreq(columns).astype(np.float32), fft.fftfreq(rows).astype(np.float32)
    gain, caution = torch.from_numpy(smear.gain(across[None], down[:, None])), _CAUTION[type(smear)]
    from_page = torch.fft.rfft2(blurred) * (gain / (gain**2 + caution))
    from_guess = caution / (gain**2 + caution)
    sharp, excess = blurred, torch.zeros_like(blurred)
    for _ in range(_ROUNDS[type(smear)]):
        unbounded = torch.fft.irfft2(torch.fft.rfft2(sharp - excess).mul_(from_guess).add_(from_page), (rows, columns))
        excess += torch.lerp(sharp, unbounded, _OVERSHOOT)
        sharp = excess.clamp(0, 1)
        excess -= sharp
    ink = sharp[:height, :width].numpy()
    strokes = ink[ink > _FAINTEST_INK]
    full = np.quantile(strokes, _FULL_INK_QUANTILE) if strokes.size else 1
    return np.asarray((ink / full).clip(0, 1) * 255, np.uint8)
