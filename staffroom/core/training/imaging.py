"""Image operations on `(n, 1, height, width)` batches, on any device and with other settings for each image."""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from numpy.typing import ArrayLike, NDArray
from torch import Tensor
from torch.nn import functional

from staffroom.core.runtime.layers import resample


def per_image(values: ArrayLike, images: Tensor) -> Tensor:
    """A number for each of the images, shaped to combine with them."""
    return images.new_tensor(np.asarray(values, np.float32)).view(-1, 1, 1, 1)


def for_some(images: Tensor, chosen: NDArray[np.bool_], change: Callable[[Tensor], Tensor]) -> Tensor:
    """Apply `change`, in place, to the images for which the `(n,)` mask `chosen` is true."""
    if chosen.any():
        indices = torch.from_numpy(np.flatnonzero(chosen)).to(images.device)
        images.index_copy_(0, indices, change(images.index_select(0, indices)))
    return images


def warp(
    pages: Sequence[Tensor],
    matrices: NDArray[np.float64],
    size: tuple[int, int],
    device: torch.device,
    mode: str = "bilinear",
) -> Tensor:
    """Cut a crop of `size`, as width and height, from each page. Beyond a page there is paper.

    `matrices` are `(n, 2, 3)`, from a page's coordinates to its crop's. The result is `(n, 1, height, width)`.
    """
    back = np.linalg.inv(matrices[..., :2])
    half, middle = back * np.divide(size, 2), (back @ (np.divide(size, 2) - matrices[..., 2])[..., None])[..., 0]
    reach = np.abs(half).sum(2) + 1
    lows, highs = np.floor(middle - reach).astype(int), np.ceil(middle + reach).astype(int)
    span = (highs - lows).max(0)
    # Pages differ in size, so the parts in reach are gathered first. Nothing reads a window beyond its own part.
    windows = torch.empty(len(pages), 1, *span[::-1].tolist(), device=device)
    for window, page, (left, top), (right, bottom) in zip(windows, pages, lows.tolist(), highs.tolist(), strict=True):
        part = page[max(0, top) : max(0, bottom), max(0, left) : max(0, right)]
        if part.shape != (bottom - top, right - left):
            window[0, : bottom - top, : right - left] = 0
        window[0, max(0, -top) :, max(0, -left) :][: len(part), : part.shape[1]] = part
    theta = np.dstack([half, middle - lows - span / 2]) * (2 / span)[:, None]
    return resample(windows, windows.new_tensor(theta), size[::-1], mode=mode)


def blur(images: Tensor, deviations: NDArray[np.float64], radius: int) -> Tensor:
    """Blur each image by a Gaussian with its own standard deviation, which is cut off at `radius` pixels."""
    bell = np.exp(-((np.arange(radius + 1)[:, None] / deviations) ** 2) / 2)
    weights = images.new_tensor(bell / (2 * bell.sum(0) - 1))[..., None, None, None]
    images = functional.pad(images, (radius,) * 4, "reflect")
    for axis in (2, 3):
        length = images.shape[axis] - 2 * radius
        blurred = images.narrow(axis, radius, length) * weights[0]
        for step in (*range(-radius, 0), *range(1, radius + 1)):
            blurred.addcmul_(images.narrow(axis, radius + step, length), weights[abs(step)])
        images = blurred
    return images


def opening(images: Tensor, length: int, axis: int) -> Tensor:
    """Keep only the ink that runs on for at least `length` pixels down (axis 2) or across (axis 3)."""
    padded = functional.pad(images, (0, 0) * (3 - axis) + (length - 1,) * 2)
    return _running(torch.maximum, _running(torch.minimum, padded, length, axis), length, axis)


def _running(choose: Callable[[Tensor, Tensor], Tensor], images: Tensor, length: int, axis: int) -> Tensor:
    """The minimum or maximum of each `length` neighbours. Each pass doubles how many are covered."""
    covered = 1
    while step := min(covered, length - covered):
        kept = images.shape[axis] - step
        images, covered = choose(images.narrow(axis, 0, kept), images.narrow(axis, step, kept)), covered + step
    return images
