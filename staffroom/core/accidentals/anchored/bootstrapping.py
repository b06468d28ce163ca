"""Making many samples of few examples, by moving the window. All of it runs on the examples' device.

The five methods are the paper's. The numbers that balance and distort the samples are judgements, not measurements.
"""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from staffroom.core.accidentals.anchored.examples import PATCH, TILE, Examples
from staffroom.core.errors import StaffroomError
from staffroom.core.runtime.layers import resample
from staffroom.core.scores.datasets.crops import BOX_GROWTH

METHODS = {
    "original": "The middle of the window's right edge is on the note head's centre",
    "unconstrained": "Anywhere that holds the accidental",
    "vertical": "Holds the accidental, within 10 pixels of the note head's height",
    "note-head": "Holds the accidental and at least half of the note head",
    "vertical-note-head": "Both of the last two",
}
"""Each way of placing a window, with its description for the screen."""

_HALF = PATCH / 2
_VERTICAL_PIXELS = 10
"""How far the paper lets a window move up or down from the note head."""
_ACCIDENTALS_PER_REJECT = 1.2
"""Where note heads without an accidental abound, the others are repeated until they are this much commoner."""
_HEAD_ERROR = 1.2
"""Pixels by which a note head's centre is misplaced, as a standard deviation."""
_WOBBLE = 0.009
"""The height of the waves that bend a distorted patch, as a share of half its tile."""


class Samples(NamedTuple):
    """Windows to cut, each from one of the examples."""

    examples: Tensor
    """`(n,)`: the index of each window's example."""
    windows: Tensor
    """`(n, 2)`: each window's centre, in pixels from the middle of its tile."""


class PatchBatch(NamedTuple):
    """What the detector sees and should answer, for `n` samples.

    `patches` is `(n, 1, PATCH, PATCH)`, `heads` `(n, 2)`, `boxes` `(n, 4)` as centre and size, and `classes` `(n,)`.
    Positions run from -1 to 1 across the patch, and sizes are shares of it, as in a spatial transformer.
    """

    patches: Tensor
    heads: Tensor
    boxes: Tensor
    classes: Tensor


def originals(examples: Examples) -> Samples:
    """One window for each example, with the middle of its right edge on the note head's centre."""
    windows = examples.heads[:, :2] - examples.heads.new_tensor([_HALF, 0])
    return Samples(torch.arange(len(examples), device=windows.device), windows)


def bootstrap(examples: Examples, method: str, count: int, seed: int) -> Samples:
    """Draw `count` windows by one of the `METHODS`, in random order and equally many for each example.

    Where rejects (note heads without an accidental) abound, the accidentals get more.
    """
    if method not in METHODS:
        raise StaffroomError(f"There is no method '{method}'. Choose from: {', '.join(METHODS)}.")
    device = examples.heads.device
    generator = torch.Generator(device).manual_seed(seed)
    rejects = int((examples.classes == 0).sum())
    repeats = max(1, round(_ACCIDENTALS_PER_REJECT * rejects / max(1, len(examples) - rejects)))
    pool = torch.repeat_interleave(torch.where(examples.classes > 0, repeats, 1))
    chosen = pool[torch.randperm(max(count, len(pool)), generator=generator, device=device)[:count] % len(pool)]
    if method == "original":
        return Samples(chosen, originals(examples).windows[chosen])
    targets, heads = examples.targets[chosen], examples.heads[chosen]
    slack = (_HALF - targets[:, 2:] / 2).clamp(min=0)
    reach = torch.full_like(slack, torch.inf)
    if "note-head" in method:
        reach[:, 0], reach[:, 1] = _HALF, _HALF - heads[:, 3] / 2
    if "vertical" in method:
        reach[:, 1] = _VERTICAL_PIXELS
    # Where a window cannot both hold the target and obey the note head, the note head wins.
    low, high = ((targets[:, :2] + side * slack).clamp(heads[:, :2] - reach, heads[:, :2] + reach) for side in (-1, 1))
    return Samples(chosen, low + (high - low) * torch.rand(low.shape, generator=generator, device=device))


def cut_batch(examples: Examples, samples: Samples, *, distort: bool = False) -> PatchBatch:
    """Cut the samples' patches from their tiles. With `distort`, each gets another size, slant, pen and scanner."""
    with torch.autocast(samples.windows.device.type, enabled=False):
        return _cut(examples, *samples, distort)


def _cut(examples: Examples, chosen: Tensor, windows: Tensor, distort: bool) -> PatchBatch:
    count, device = len(chosen), windows.device
    linear = torch.eye(2, device=device).expand(count, 2, 2)
    heads, targets = examples.heads[chosen, :2], examples.targets[chosen]
    anchors = heads
    if distort:
        shape = torch.randn(count, 2, 2, device=device) * torch.tensor([[0.11, 0.12], [0.07, 0.11]], device=device)
        linear = (linear + shape) * (0.1 * torch.randn(count, 1, 1, device=device)).exp()
        # The window follows the note head, whose centre is never found exactly.
        anchors = heads + _HEAD_ERROR * torch.randn_like(heads)
        windows = anchors + (linear @ (windows - heads)[..., None])[..., 0]
    theta = torch.cat([linear * _HALF, windows[..., None]], 2) / (TILE / 2)
    patches = resample(
        examples.tiles.index_select(0, chosen)[:, None].float(), theta, (PATCH, PATCH), _WOBBLE if distort else 0.0
    ).div_(255)
    back = linear.inverse()

    def placed(points: Tensor) -> Tensor:
        return (back * (points - windows)[:, None]).sum(2) / _HALF

    growth = back.abs() * back.new_tensor(BOX_GROWTH)
    boxes = torch.cat([placed(targets[:, :2]), (growth * targets[:, None, 2:]).sum(2) / PATCH], 1)
    return PatchBatch(_rescanned(patches) if distort else patches, placed(anchors), boxes, examples.classes[chosen])


def _rescanned(patches: Tensor) -> Tensor:
    """The patches with a random softness, contrast and darkness."""

    def amount(low: float, high: float) -> Tensor:
        return torch.empty(len(patches), 1, 1, 1, device=patches.device).uniform_(low, high)

    # Sliced sums blur far faster than pooling does on one channel.
    padded = functional.pad(patches, (1, 1, 1, 1))
    rows = padded[..., :-2] + padded[..., 1:-1] + padded[..., 2:]
    blurred = (rows[..., :-2, :] + rows[..., 1:-1, :] + rows[..., 2:, :]) / 9
    soft = patches.lerp(blurred, amount(-0.3, 1.2).clamp(0, 1))
    return (soft * amount(0.7, 2.0) - amount(-0.2, 0.25).clamp(min=0)).clamp(0, 1) * amount(0.6, 1.3).clamp(max=1)
