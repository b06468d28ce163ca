"""The spatial-transformer networks (Jaderberg et al. 2015) that find and name a note head's accidental.

A box is `(x, y, width, height)` of the transform `[[width, 0, x], [0, height, y]]` from the crop to the patch.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from staffroom.core.accidentals.anchored.examples import anchored_classes
from staffroom.core.music.vocabulary import STANDARD, Vocabulary
from staffroom.core.runtime.layers import ConvBlock, resample

_HIDDEN = 192
_CROP = (48, 32)
"""The height and width in pixels at which the box is cut out to be named."""
_MARGIN = 0.2
"""What a refining network adds to the box's sides before it crops, as a share of the patch. A judgement."""


class AnchoredOutput(NamedTuple):
    """What the detector gives for `n` patches: `(n, 4)` boxes and `(n, n_classes)` logits."""

    boxes: Tensor
    logits: Tensor
    first_boxes: Tensor
    """The localiser's boxes, before any refinement."""


class Localiser(nn.Module):
    """The network that boxes a note head's accidental, or the head itself if it has none.

    With `with_position`, the note head's position joins the features at the first dense layer.
    """

    def __init__(self, with_position: bool = True) -> None:
        super().__init__()
        self.with_position = with_position
        self.features = nn.Sequential(
            ConvBlock(1, 16, kernel=5, stride=2),
            ConvBlock(16, 32, stride=2),
            ConvBlock(32, 32),
            ConvBlock(32, 64, stride=2),
            ConvBlock(64, 64),
            ConvBlock(64, 64, stride=2),
            nn.Flatten(),
        )
        self.from_features = nn.Linear(64 * 5 * 5, _HIDDEN)
        self.from_position = nn.Linear(2, _HIDDEN, bias=False)
        self.dense = nn.Sequential(nn.ReLU(), nn.Linear(_HIDDEN, _HIDDEN), nn.ReLU())
        self.transform = nn.Linear(_HIDDEN, 4)
        nn.init.zeros_(self.transform.weight)
        self.transform.bias.data = torch.tensor([0.3, 0.0, 0.25, 0.5])

    def forward(self, patches: Tensor, heads: Tensor) -> tuple[Tensor, Tensor]:
        """From `(n, 1, PATCH, PATCH)` patches and `(n, 2)` heads to `(n, 4)` boxes and the last hidden layer."""
        joined = self.from_features(self.features(patches)) + self.from_position(heads * self.with_position)
        hidden = self.dense(joined).float()
        with torch.autocast(hidden.device.type, enabled=False):
            return self.transform(hidden), hidden


class Classifier(nn.Module):
    """A localiser, the spatial transformer that crops its box, and a network that names the crop.

    With `refine`, which the paper does not have, the crop has a margin, the naming network also sees the localiser's
    hidden layer, and it corrects the box.
    """

    def __init__(self, with_position: bool = True, refine: bool = False, vocabulary: Vocabulary = STANDARD) -> None:
        super().__init__()
        self.refine = refine
        self.vocabulary = vocabulary
        self.localiser = Localiser(with_position)
        self.reader = nn.Sequential(
            ConvBlock(1, 16, kernel=5, stride=2),
            ConvBlock(16, 32, stride=2),
            ConvBlock(32, 32),
            ConvBlock(32, 64, stride=2),
            nn.Flatten(),
        )
        self.dense = nn.Sequential(nn.Linear(64 * 6 * 4 + _HIDDEN, _HIDDEN), nn.ReLU())
        self.classes = nn.Linear(_HIDDEN, len(anchored_classes(vocabulary)))
        self.correction = nn.Linear(_HIDDEN, 4)
        nn.init.zeros_(self.correction.weight)
        nn.init.zeros_(self.correction.bias)

    def forward(self, patches: Tensor, heads: Tensor) -> AnchoredOutput:
        """Box and name the accidental in `(n, 1, PATCH, PATCH)` patches, whose note heads are at `(n, 2)`."""
        boxes, hidden = self.localiser(patches, heads)
        frame = boxes.detach() + boxes.new_tensor([0, 0, _MARGIN, _MARGIN]) if self.refine else boxes
        crops = resample(patches, torch.cat([frame[:, 2:].diag_embed(), frame[:, :2, None]], 2), _CROP)
        read = self.dense(torch.cat([self.reader(crops).float(), hidden * self.refine], 1))
        change = self.correction(read).float() * frame[:, 2:].repeat(1, 2)
        return AnchoredOutput(boxes.detach() + change if self.refine else boxes, self.classes(read).float(), boxes)


class TwoNetworks(nn.Module):
    """As in the paper: one network gives the box, and another, side by side with it, the class."""

    def __init__(self, with_position: bool) -> None:
        super().__init__()
        self.localiser = Localiser(with_position)
        self.classifier = Classifier(with_position)

    def forward(self, patches: Tensor, heads: Tensor) -> AnchoredOutput:
        """The first network's boxes and the second one's logits, for inputs as `Classifier` takes them."""
        boxes, _ = self.localiser(patches, heads)
        return AnchoredOutput(boxes, self.classifier(patches, heads).logits, boxes)


def box_overlaps(first: Tensor, second: Tensor) -> Tensor:
    """`(n,)`: the intersection over union of two sets of `(n, 4)` boxes, row by row.

    Positions span 2 across the patch and sizes span 1, so a size is also the way from the box's centre to its edge.
    """
    halves = [boxes[:, 2:].clamp(min=1e-4) for boxes in (first, second)]
    ends = torch.minimum(first[:, :2] + halves[0], second[:, :2] + halves[1])
    starts = torch.maximum(first[:, :2] - halves[0], second[:, :2] - halves[1])
    shared = (ends - starts).clamp(min=0).prod(1)
    return shared / (4 * halves[0].prod(1) + 4 * halves[1].prod(1) - shared)
