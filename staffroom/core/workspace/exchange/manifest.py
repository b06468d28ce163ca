"""What no format has a place for: which page each exported image is, and for which kinds it is complete."""

import json
from collections.abc import Mapping
from pathlib import Path

from staffroom.core.annotation.formats.label_files import Record, read_json, reading

NAME = "staffroom.manifest"


class UncheckedBox(Record):
    """A box that nobody has checked, in a format that cannot say so."""

    label: str
    box: tuple[float, float, float, float]
    score: float


class ExportedImage(Record):
    file: str
    """The hash of the file that the page is in."""
    page: int
    complete: list[str]
    proposals: list[UncheckedBox] = []  # noqa: RUF012 - pydantic copies it


class _Manifest(Record):
    images: dict[str, ExportedImage]


def manifest_bytes(entries: Mapping[str, ExportedImage]) -> bytes:
    images = {name: entry.model_dump(exclude_defaults=True) for name, entry in entries.items()}
    return json.dumps({"format": 1, "images": images}, indent=1).encode()


def read_manifest(folder: Path) -> dict[str, ExportedImage]:
    """By the image's file name. Empty where the folder is no export of Staffroom's."""
    if not (file := folder / NAME).is_file():
        return {}
    with reading(file, "manifest"):
        return _Manifest.model_validate(read_json(file)).images
