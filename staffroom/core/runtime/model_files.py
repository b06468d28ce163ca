"""Model files: safetensors, with one JSON header that says what they hold."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import safetensors
import safetensors.torch
import torch

from staffroom.core.errors import UnusableFileError
from staffroom.core.files import FilePath, write_atomically
from staffroom.core.runtime import processes

FORMAT_VERSION = 1


@dataclass(frozen=True)
class ModelFile:
    path: Path
    name: str
    """The kind and the start of the file's hash, as results name their model."""
    tensors: dict[str, torch.Tensor]
    settings: dict[str, Any]

    def fill[Network: torch.nn.Module](self, network: Network) -> Network:
        """Load the weights into `network`, and return it in evaluation mode."""
        try:
            network.load_state_dict(self.tensors)
        except RuntimeError as error:
            raise UnusableFileError(self.path, "its weights do not fit this network") from error
        return network.eval()


def save_model(path: FilePath, kind: str, tensors: Mapping[str, torch.Tensor], settings: Mapping[str, Any]) -> None:
    header = json.dumps({"format": FORMAT_VERSION, "kind": kind, "settings": settings}, sort_keys=True)
    copies = {name: tensor.detach().cpu().contiguous().clone() for name, tensor in tensors.items()}
    if processes.rank() == 0:
        write_atomically(Path(path), safetensors.torch.save(copies, {"staffroom": header}))
    processes.wait_for_all()


def load_model(path: FilePath, kind: str) -> ModelFile:
    path = Path(path)
    try:
        content = path.read_bytes()
        with safetensors.safe_open(path, "pt") as file:
            header = json.loads((file.metadata() or {})["staffroom"])
        tensors = safetensors.torch.load(content)
    except OSError as error:
        raise UnusableFileError(path, error.strerror or str(error)) from error
    except (safetensors.SafetensorError, KeyError, ValueError) as error:
        raise UnusableFileError(path, "not a Staffroom model, or damaged") from error
    if header["format"] > FORMAT_VERSION:
        raise UnusableFileError(path, "made by a newer release of Staffroom")
    if header["kind"] != kind:
        raise UnusableFileError(path, f"holds a model of kind '{header['kind']}', not '{kind}'")
    return ModelFile(path, f"{kind}-{hashlib.sha256(content).hexdigest()[:8]}", tensors, header["settings"])
