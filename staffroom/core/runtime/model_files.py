"""Model files: safetensors, with one JSON header that states what they hold."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import safetensors
import safetensors.torch
import torch
from pydantic import BaseModel, model_validator

from staffroom.core.errors import UnusableFileError
from staffroom.core.files import FilePath, write_atomically
from staffroom.core.runtime import processes
from staffroom.core.runtime.model_upgrades import UPGRADES, Json

FORMAT_VERSION = 2

_HEADER_KEY = "staffroom"
_DAMAGED = "not a Staffroom model, or damaged"
_OTHER_RELEASE = "use the release of Staffroom that made it, or train it again"


@dataclass(frozen=True)
class ModelKind:
    """What this release can run of one kind of model. Its files state the same, and one that differs is refused."""

    name: str
    architecture: str
    """The network's name. Give it a new one when the same weights would come to mean something else."""
    scale: Mapping[str, int] = field(default_factory=dict)
    """The sizes at which the network sees its input, such as `{"pixels_per_space": 12}`."""
    classes: Sequence[str] | None = None
    """What the network tells apart, in the order of its outputs. None where each file has classes of its own."""


@dataclass(frozen=True)
class ModelFile:
    """A model file that has been read, checked and brought to the current format."""

    path: Path
    name: str
    """The kind and the start of a hash of the contents, such as "accidentals-144a1842". Results cite it."""
    classes: list[Any]
    """Their names, or in a finder's file a whole vocabulary as JSON."""
    tensors: dict[str, torch.Tensor]
    settings: dict[str, Any]
    """All else that this kind of model needs."""

    def fill[Network: torch.nn.Module](self, network: Network) -> Network:
        """Load the weights into `network`, and return it in evaluation mode."""
        try:
            network.load_state_dict(self.tensors)
        except RuntimeError as error:
            raise UnusableFileError(self.path, "its weights do not fit this network") from error
        return network.eval()

    def require_classes(self, names: Sequence[str]) -> None:
        """Refuse the file unless it has just these classes, in this order."""
        if self.classes != list(names):
            raise UnusableFileError(self.path, f"its classes are not those that this release knows; {_OTHER_RELEASE}")


class _Header(BaseModel):
    """What a file of the current format states."""

    kind: str
    name: str
    architecture: str
    scale: dict[str, int | float]
    classes: list[Any]
    settings: dict[str, Any]

    @model_validator(mode="after")
    def _has_a_plain_name(self) -> Self:
        """A workspace makes a file name of it."""
        digits = self.name.removeprefix(f"{self.kind}-")
        if digits == self.name or len(digits) != 8 or digits.strip("0123456789abcdef"):
            raise ValueError("the name is not the kind and eight hexadecimal digits")
        return self


def save_model(
    path: FilePath,
    kind: ModelKind,
    tensors: Mapping[str, torch.Tensor],
    settings: Mapping[str, Any],
    *,
    classes: Sequence[Any] = (),
    name: str | None = None,
) -> None:
    """Write a model file. When several processes train together, the first writes it and the others wait.

    `classes` is for a kind that has no fixed ones. `name` keeps the name of a model that moves to a newer format.
    """
    if processes.rank() == 0:
        copies = {key: tensor.detach().cpu().contiguous().clone() for key, tensor in tensors.items()}
        header: Json = {
            "format": FORMAT_VERSION,
            "kind": kind.name,
            "architecture": kind.architecture,
            "scale": kind.scale,
            "classes": classes if kind.classes is None else kind.classes,
            "settings": settings,
        }
        # The checksum must be of the header as it will be read back, where every key is a string.
        header = json.loads(json.dumps(header))
        checksum = _checksum(header, safetensors.torch.save(copies))
        header |= {"checksum": checksum, "name": name or f"{kind.name}-{checksum[:8]}"}
        write_atomically(Path(path), safetensors.torch.save(copies, {_HEADER_KEY: json.dumps(header, sort_keys=True)}))
    processes.wait_for_all()


def load_model(path: FilePath, kind: ModelKind) -> ModelFile:
    """Read a model file of any released format. One that this release cannot run is refused, with the reason."""
    path = Path(path)
    try:
        header, tensors = _read(path)
    except OSError as error:
        raise UnusableFileError(path, error.strerror or str(error)) from error
    except (safetensors.SafetensorError, KeyError, TypeError, ValueError) as error:
        raise UnusableFileError(path, _DAMAGED) from error
    if header.kind != kind.name:
        raise UnusableFileError(path, f"holds a model of kind '{header.kind}', not '{kind.name}'")
    if header.architecture != kind.architecture:
        cause = f"its architecture is '{header.architecture}', and this release runs '{kind.architecture}'"
        raise UnusableFileError(path, f"{cause}; {_OTHER_RELEASE}")
    if header.scale != kind.scale:
        cause = f"its scale is {_in_words(header.scale)}, and this release works at {_in_words(kind.scale)}"
        raise UnusableFileError(path, f"{cause}; {_OTHER_RELEASE}")
    file = ModelFile(path, header.name, header.classes, tensors, header.settings)
    if kind.classes is not None:
        file.require_classes(kind.classes)
    return file


def _read(path: Path) -> tuple[_Header, dict[str, torch.Tensor]]:
    """The header, in the current format, and the tensors."""
    content = path.read_bytes()
    with safetensors.safe_open(path, "pt") as file:
        header = json.loads((file.metadata() or {})[_HEADER_KEY])
    if header["format"] > FORMAT_VERSION:
        raise UnusableFileError(path, "made by a newer release of Staffroom")
    if header["format"] > 1 and header["checksum"] != _checksum(header, content):
        raise UnusableFileError(path, _DAMAGED)
    tensors = safetensors.torch.load(content)
    for version in range(header["format"], FORMAT_VERSION):
        header = UPGRADES[version](header, tensors.keys(), hashlib.sha256(content).hexdigest())
    return _Header.model_validate(header), tensors


def _checksum(header: Json, content: bytes) -> str:
    """The SHA-256 of all that the header states but the name, and of the tensors' bytes in a file's `content`."""
    stated = {key: value for key, value in header.items() if key not in ("checksum", "name")}
    hashed = hashlib.sha256(json.dumps(stated, sort_keys=True).encode())
    # A safetensors file is the length of its index in eight bytes, the index, and then the tensors.
    hashed.update(memoryview(content)[8 + int.from_bytes(content[:8], "little") :])
    return hashed.hexdigest()


def _in_words(scale: Mapping[str, float]) -> str:
    return ", ".join(f"{name.replace('_', ' ')} {size}" for name, size in sorted(scale.items())) or "not stated"
