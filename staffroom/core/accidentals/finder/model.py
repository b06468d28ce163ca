"""A model file of this job: the finder's network and, once trained, the anchored detector's."""

from dataclasses import dataclass, replace

from staffroom.core.accidentals.anchored.network import Classifier
from staffroom.core.accidentals.finder.network import FinderNetwork
from staffroom.core.files import FilePath
from staffroom.core.runtime.model_files import ModelFile, save_model

KIND = "accidentals"

_ANCHORED = "anchored."


@dataclass
class Networks:
    finder: FinderNetwork
    anchored: Classifier | None = None

    @classmethod
    def of(cls, file: ModelFile) -> Networks:
        own = {name: tensor for name, tensor in file.tensors.items() if not name.startswith(_ANCHORED)}
        others = {name.removeprefix(_ANCHORED): tensor for name, tensor in file.tensors.items() if name not in own}
        anchored = replace(file, tensors=others).fill(Classifier(refine=True)) if others else None
        return cls(replace(file, tensors=own).fill(FinderNetwork()), anchored)

    def save(self, path: FilePath) -> None:
        anchored = self.anchored.state_dict(prefix=_ANCHORED) if self.anchored else {}
        save_model(path, KIND, {**self.finder.state_dict(), **anchored}, {})
