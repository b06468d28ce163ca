"""A finder's model file, which holds the network for note heads and accidentals and those that were added to it."""

from dataclasses import dataclass, field, replace

from pydantic import BaseModel, Field, TypeAdapter, ValidationError
from torch import nn

from staffroom.core.accidentals.anchored.examples import PATCH_SPACE
from staffroom.core.accidentals.anchored.network import Classifier
from staffroom.core.accidentals.finder.network import FinderNetwork
from staffroom.core.accidentals.finder.signs.head_shapes import ShapeNetwork
from staffroom.core.accidentals.finder.signs.network import ZOOMS, SignNetwork
from staffroom.core.errors import UnusableFileError
from staffroom.core.files import FilePath
from staffroom.core.music.vocabulary import ACCIDENTAL_KIND, HEAD_KIND, NOTE_HEAD, Vocabulary
from staffroom.core.runtime.model_files import ModelFile, ModelKind, save_model
from staffroom.core.scores.view import VIEW_SPACE

KIND = ModelKind("accidentals", "centernet", {"pixels_per_space": VIEW_SPACE, "anchored_pixels_per_space": PATCH_SPACE})

_PREFIXES = _ANCHORED, _SHAPES, _SIGNS = "anchored.", "shapes.", "signs."
"""What the names of each added network's tensors start with."""


class _SignSettings(BaseModel):
    classes: int = Field(ge=1)
    """How many of the file's classes are this network's. They follow those of the network before."""
    zoom: float = Field(ge=min(ZOOMS), le=max(ZOOMS))


class _Settings(BaseModel):
    """Which networks a file holds beside the finder's."""

    anchored: bool
    shapes: bool = False
    signs: list[_SignSettings] = []


@dataclass
class Networks:
    """The networks of one model file, as they are trained. The finder and the anchored detector share their classes."""

    finder: FinderNetwork
    anchored: Classifier | None = None
    shapes: ShapeNetwork | None = None
    signs: list[SignNetwork] = field(default_factory=list)
    """No class belongs to two of them."""

    @classmethod
    def of(cls, file: ModelFile) -> Networks:
        """New networks with the file's weights and classes."""

        def filled[Network: nn.Module](network: Network, prefix: str) -> Network:
            own = {name.removeprefix(prefix): each for name, each in file.tensors.items() if name.startswith(prefix)}
            return replace(file, tensors=own).fill(network)

        settings, (vocabulary, *further) = _contents(file)
        own = {name: tensor for name, tensor in file.tensors.items() if not name.startswith(_PREFIXES)}
        return cls(
            replace(file, tensors=own).fill(FinderNetwork(vocabulary)),
            filled(Classifier(refine=True, vocabulary=vocabulary), _ANCHORED) if settings.anchored else None,
            filled(ShapeNetwork(), _SHAPES) if settings.shapes else None,
            [
                filled(SignNetwork(classes, each.zoom), f"{_SIGNS}{number}.")
                for number, (classes, each) in enumerate(zip(further, settings.signs, strict=True))
            ],
        )

    @property
    def vocabulary(self) -> Vocabulary:
        """The classes of all the networks."""
        return Vocabulary((*self.finder.vocabulary, *(sign for network in self.signs for sign in network.vocabulary)))

    def save(self, path: FilePath) -> None:
        """Write all the networks to one model file."""
        tensors = self.finder.state_dict()
        added = {_ANCHORED: self.anchored, _SHAPES: self.shapes, _SIGNS: nn.ModuleList(self.signs)}
        for prefix, network in added.items():
            tensors |= network.state_dict(prefix=prefix) if network else {}
        signs = [_SignSettings(classes=len(each.vocabulary.names), zoom=each.zoom) for each in self.signs]
        settings = _Settings(anchored=self.anchored is not None, shapes=self.shapes is not None, signs=signs)
        save_model(path, KIND, tensors, settings.model_dump(), classes=self.vocabulary.to_json())


def _contents(file: ModelFile) -> tuple[_Settings, list[Vocabulary]]:
    """The file's settings, and the classes of its finder and of each sign network."""
    try:
        settings = _Settings.model_validate(file.settings)
        whole = TypeAdapter(Vocabulary).validate_python({"classes": file.classes})
    except ValidationError as error:
        raise UnusableFileError(file.path, "its classes are not a vocabulary") from error
    left, further = whole.classes, list[Vocabulary]()
    for network in reversed(settings.signs):
        further.insert(0, Vocabulary(left[-network.classes :]))
        left = left[: -network.classes]
    first = Vocabulary(left)
    is_in_order = first.kinds == (HEAD_KIND, ACCIDENTAL_KIND) and first.names == (NOTE_HEAD, *first.accidentals)
    if not is_in_order or len(whole.names) < len(whole.classes):
        raise UnusableFileError(file.path, "its classes must be the note head and then accidentals, each once")
    return settings, [first, *further]
