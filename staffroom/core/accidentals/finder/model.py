"""A finder's model file, which holds the finder's network and, once that is trained, the anchored detector's."""

from dataclasses import dataclass, replace

from pydantic import TypeAdapter, ValidationError

from staffroom.core.accidentals.anchored.examples import PATCH_SPACE
from staffroom.core.accidentals.anchored.network import Classifier
from staffroom.core.accidentals.finder.network import FinderNetwork
from staffroom.core.errors import UnusableFileError
from staffroom.core.files import FilePath
from staffroom.core.music.vocabulary import ACCIDENTAL_KIND, HEAD_KIND, NOTE_HEAD, Vocabulary
from staffroom.core.runtime.model_files import ModelFile, ModelKind, save_model
from staffroom.core.scores.view import VIEW_SPACE

KIND = ModelKind("accidentals", "centernet", {"pixels_per_space": VIEW_SPACE, "anchored_pixels_per_space": PATCH_SPACE})

_ANCHORED = "anchored."
"""What the names of the anchored detector's tensors start with."""


@dataclass
class Networks:
    """The networks of one model file, as they are trained. Both have the same vocabulary."""

    finder: FinderNetwork
    anchored: Classifier | None = None

    @classmethod
    def of(cls, file: ModelFile) -> Networks:
        """New networks with the file's weights and classes."""
        vocabulary = _vocabulary_of(file)
        own = {name: tensor for name, tensor in file.tensors.items() if not name.startswith(_ANCHORED)}
        finder = replace(file, tensors=own).fill(FinderNetwork(vocabulary))
        if not file.settings["anchored"]:
            return cls(finder)
        others = {name.removeprefix(_ANCHORED): tensor for name, tensor in file.tensors.items() if name not in own}
        return cls(finder, replace(file, tensors=others).fill(Classifier(refine=True, vocabulary=vocabulary)))

    def save(self, path: FilePath) -> None:
        """Write both networks to one model file."""
        tensors = self.finder.state_dict() | (self.anchored.state_dict(prefix=_ANCHORED) if self.anchored else {})
        settings = {"anchored": self.anchored is not None}
        save_model(path, KIND, tensors, settings, classes=self.finder.vocabulary.to_json())


def _vocabulary_of(file: ModelFile) -> Vocabulary:
    """The classes that the file states. This architecture has outputs for the note head and any set of accidentals."""
    try:
        vocabulary = TypeAdapter(Vocabulary).validate_python({"classes": file.classes})
    except ValidationError as error:
        raise UnusableFileError(file.path, "its classes are not a vocabulary") from error
    if vocabulary.kinds != (HEAD_KIND, ACCIDENTAL_KIND) or vocabulary.names != (NOTE_HEAD, *vocabulary.accidentals):
        raise UnusableFileError(file.path, "its classes must be the note head and then accidentals, each once")
    return vocabulary
