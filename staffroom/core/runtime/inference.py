"""Running a fully convolutional network over a whole page."""

import numpy as np
import torch
from numpy.typing import NDArray

from staffroom.core.runtime.devices import device_of, mixed_precision, pick_device, taking_turns
from staffroom.core.runtime.layers import channels_last, fold_batch_norms, image_batch

_MULTIPLE = 16
"""The networks halve a page up to four times, so its sides are padded to a multiple of this."""
_MARGIN = 128
"""Pixels of context around a band; more than any of the networks sees."""
_BAND_PIXELS = 5_000_000
"""The size of a band. A judgement between memory and the work that is repeated in the margins."""


@taking_turns()
def make_ready[Network: torch.nn.Module](network: Network, device: str | None = None) -> Network:
    """Set a network up to answer quickly. It can no longer train."""
    fold_batch_norms(network)
    channels_last(network, pick_device(device))
    return network


@taking_turns()
@torch.inference_mode()
def map_page(network: torch.nn.Module, ink: NDArray[np.uint8], stride: int) -> torch.Tensor:
    """Run a network over `(height, width)` ink, and give its `(channels, height / stride, width / stride)` output.

    The sides are first padded to a multiple of 16. A large page is done in bands, to bound the memory.
    """
    device = device_of(network)
    ink = np.pad(ink, [(0, -side % _MULTIPLE) for side in ink.shape])
    band = max(2 * _MARGIN, _BAND_PIXELS // ink.shape[1] // _MULTIPLE * _MULTIPLE)
    maps = torch.empty(0)
    for top in range(0, len(ink), band):
        start = max(0, top - _MARGIN)
        pixels = np.divide(ink[None, start : top + band + _MARGIN], 255, dtype=np.float32)
        with mixed_precision(device):
            output = network(image_batch(pixels, device))[0]
        # Keeping the channels last makes this one plain copy.
        rows = output.permute(1, 2, 0)[(top - start) // stride :][: band // stride]
        if top == 0:
            maps = torch.empty(len(ink) // stride, *rows.shape[1:])
        maps[top // stride :][: len(rows)] = rows
    return maps.permute(2, 0, 1)
