"""Short fingerprints of whatever a training run is given, by which a checkpoint knows its own run."""

import hashlib
from collections.abc import Iterator, Mapping, Set
from dataclasses import fields, is_dataclass
from pathlib import Path

import numpy as np
import torch


def digest(value: object) -> str:
    """A short hash that is equal for equal contents, in any process.

    A path stands for its file's content, and a network for its weights.
    """
    hashed = hashlib.sha256()
    for part in _parts(value):
        hashed.update(part)
    return hashed.hexdigest()[:16]


def _parts(value: object) -> Iterator[bytes]:
    match value:
        case None | str() | int() | float() | np.generic():
            yield f"{value!r},".encode()
        case Path():
            yield from _parts(value.read_bytes())
        case bytes():
            yield f"{len(value)} bytes".encode()
            yield value
        case np.ndarray():
            yield f"{value.dtype}{value.shape}".encode()
            yield value.tobytes()
        case torch.Tensor():
            yield from _parts(value.numpy(force=True))
        case torch.nn.Module():
            yield from _parts(value.state_dict())
        case Mapping():
            yield from _parts(list(value.items()))
        case Set():
            yield from _parts(sorted(map(digest, value)))
        case list() | tuple():
            yield f"{len(value)} items".encode()
            for item in value:
                yield from _parts(item)
        case _ if is_dataclass(value):
            yield from _parts([getattr(value, field.name) for field in fields(value)])
        case _:
            raise TypeError(f"A {type(value).__name__} has no digest.")
