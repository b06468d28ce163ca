"""The sign network, which finds signs of any set of classes."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from staffroom.core.accidentals.finder.network import STRIDE, Trunk
from staffroom.core.music.vocabulary import Vocabulary
from staffroom.core.runtime.layers import ConvBlock

FEATURES = 96
"""How many numbers describe a cell."""
EMBEDDING = 48
"""How many numbers describe the sign under a cell."""
ZOOMS = (2.0, 1.0, 0.5, 0.25, 0.125)
"""The magnifications at which a network can see a view."""

_RARE = -4.5
"""The logit at which a centre starts, since nearly every cell is none."""


class SignNetwork(Trunk):
    """A CenterNet (Zhou et al. 2019) with a map of centres for each class, so that a class can be unknown on a page.

    It gives `(n, FEATURES, rows, columns)` features, from which its linear layers read what they need. So its memory
    does not grow with the classes. It sees a view magnified by `zoom`, which suits the size of its signs.
    """

    def __init__(self, vocabulary: Vocabulary, zoom: float = 1.0) -> None:
        super().__init__()
        self.vocabulary, self.zoom = vocabulary, zoom
        self.mix = ConvBlock(self.WIDTH, FEATURES, kernel=1)
        self.centres = nn.Linear(FEATURES, len(vocabulary.names) + 1)
        """Logits of each class's centre, and last of any sign's."""
        self.any_box = nn.Linear(FEATURES, 4)
        self.box_changes = nn.Parameter(torch.zeros(len(vocabulary.names) + 1, 4, FEATURES))
        self.bar_lines = nn.Linear(FEATURES, STRIDE)
        """Logits of a bar line in each of a cell's columns of pixels. A centre could not tell how far one reaches."""
        self.embedding = nn.Linear(FEATURES, EMBEDDING)
        """Its cosine is high between the cells at the centres of like signs."""
        for layer in (self.centres, self.bar_lines):
            nn.init.constant_(layer.bias, _RARE)

    def forward(self, ink: Tensor) -> Tensor:
        """From ink, as `describe` takes it, to the features."""
        features: Tensor = self.mix(self.describe(ink))
        return features

    def boxes(self, features: Tensor, classes: Tensor) -> Tensor:
        """For `(n, FEATURES)` cells and the `(n,)` class at each: the way to the centre and the log size, in spaces."""
        changes = (self.box_changes[classes] * features[:, None]).sum(2)
        return functional.linear(features, self.any_box.weight, self.any_box.bias) + changes

    @torch.no_grad()
    def for_classes(self, vocabulary: Vocabulary, zoom: float) -> SignNetwork:
        """A copy with other classes. A known one keeps its outputs, and a new one starts from those for any sign."""
        known = {vocabulary.current_name(name): row for row, name in reversed(list(enumerate(self.vocabulary.names)))}
        rows = [known.get(name, -1) for name in vocabulary.names] + [-1]
        weights = self.state_dict()
        weights |= {name: weights[name][rows] for name in ("centres.weight", "centres.bias", "box_changes")}
        copy = SignNetwork(vocabulary, zoom)
        copy.load_state_dict(weights)
        return copy
