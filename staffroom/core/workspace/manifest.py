"""What no format has a place for: which page each exported image is, and for which kinds it is complete."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from staffroom.core.accidentals.formats.document import read_json, reading
from staffroom.core.scores.symbols import KINDS

NAME = "staffroom.manifest"


class Entry(NamedTuple):
    file: str
    """The hash of the file that the page is in."""
    page: int
    complete: list[str]


def manifest_bytes(entries: Mapping[str, Entry]) -> bytes:
    return json.dumps(
        {"format": 1, "images": {name: entry._asdict() for name, entry in entries.items()}}, indent=1
    ).encode()


def read_manifest(folder: Path) -> dict[str, Entry]:
    """By the image's file name. Empty where the folder is no export of Staffroom's."""
    if not (file := folder / NAME).is_file():
        return {}
    with reading(file, "manifest"):
        return {
            name: Entry(str(entry["file"]), int(entry["page"]), [kind for kind in KINDS if kind in entry["complete"]])
            for name, entry in read_json(file)["images"].items()
        }
