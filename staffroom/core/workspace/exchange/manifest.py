"""The file that an export has for what no format can say: which page each image is, and how complete it is."""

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
    """What the manifest says about one image of an export."""

    file: str
    """The hash of the file that the page is in."""
    page: int
    """The page's number in that file, from 1."""
    complete: list[str]
    """The kinds for which the page is complete."""
    proposals: list[UncheckedBox] = []  # noqa: RUF012 - pydantic copies it


class _Manifest(Record):
    images: dict[str, ExportedImage]


def manifest_bytes(entries: Mapping[str, ExportedImage]) -> bytes:
    """The content of a manifest, given what it is to say of each image by its file name."""
    images = {name: entry.model_dump(exclude_defaults=True) for name, entry in entries.items()}
    return json.dumps({"format": 1, "images": images}, indent=1).encode()


def read_manifest(folder: Path) -> dict[str, ExportedImage]:
    """What a folder's manifest says of each image, by its file name. Empty if the folder has none."""
    if not (file := folder / NAME).is_file():
        return {}
    with reading(file, "manifest"):
        return _Manifest.model_validate(read_json(file)).images
