"""The finder's network: one pass over a page gives every symbol's centre, box, class and link."""

from typing import NamedTuple

from torch import Tensor, nn
from torch.nn import functional

from staffroom.core.music.vocabulary import STANDARD, Vocabulary
from staffroom.core.runtime.layers import ConvBlock

STRIDE = 4
"""Pixels of a view to one cell of the network's output."""

TIED, IN_KEY, ALONE = range(3)
"""An accidental's roles. One over an ornament has no note head and is in no key signature."""


class Maps(NamedTuple):
    """The finder's output, split by meaning.

    Each is `(n, channels, height / STRIDE, width / STRIDE)`. Lengths are in staff spaces.
    """

    centres: Tensor
    """Logits of a note head's centre, and of an accidental's."""
    boxes: Tensor
    """For each of the two: the way to the centre, and the logarithms of width and height."""
    classes: Tensor
    """Logits of each class of accidental."""
    roles: Tensor
    """Logits of `TIED`, `IN_KEY` and `ALONE`."""
    links: Tensor
    """The way to an accidental's note head."""

    @classmethod
    def split(cls, output: Tensor) -> Maps:
        """Split what `FinderNetwork` gives."""
        accidentals = output.shape[1] - sum(_channels(0))
        return cls(*output.float().split(_channels(accidentals), dim=1))


def _channels(accidentals: int) -> list[int]:
    """How many channels each of the `Maps` has, in a network that knows that many classes of accidental."""
    return [2, 8, accidentals, 3, 2]


class Trunk(nn.Module):
    """A small U-shaped network that describes each cell of a page. It sees far enough to tell a key signature."""

    WIDTH = 48
    """How many numbers describe a cell."""

    def __init__(self) -> None:
        super().__init__()
        self.fine = nn.Sequential(ConvBlock(1, 16, kernel=5, stride=2), ConvBlock(16, 48, stride=2), ConvBlock(48, 48))
        self.middle = nn.Sequential(ConvBlock(48, 96, stride=2), ConvBlock(96, 96))
        self.coarse = nn.Sequential(ConvBlock(96, 96, stride=2), ConvBlock(96, 96), ConvBlock(96, 96, dilation=2))
        self.merge_middle = ConvBlock(96, 96)
        self.spread = nn.Conv2d(96, 48, 1)
        self.merge_fine = ConvBlock(48, 48)

    def describe(self, ink: Tensor) -> Tensor:
        """From `(n, 1, height, width)` ink, with sides that are multiples of 16, to `(n, WIDTH, rows, columns)`."""
        fine = self.fine(ink)
        middle = self.middle(fine)
        middle = self.merge_middle(middle + functional.interpolate(self.coarse(middle), scale_factor=2))
        cells: Tensor = self.merge_fine(fine + functional.interpolate(self.spread(middle), scale_factor=2))
        return cells


class FinderNetwork(Trunk):
    """A CenterNet (Zhou et al. 2019) for note heads and accidentals."""

    def __init__(self, vocabulary: Vocabulary = STANDARD) -> None:
        super().__init__()
        self.vocabulary = vocabulary
        self.head = nn.Conv2d(self.WIDTH, sum(_channels(len(vocabulary.accidentals))), 1)
        assert self.head.bias is not None
        nn.init.constant_(self.head.bias[:2], -4.0)

    def forward(self, ink: Tensor) -> Tensor:
        """From ink, as `describe` takes it, to the `Maps` in one tensor."""
        output: Tensor = self.head(self.describe(ink))
        return output
