"""The workspace's finders, and which of them is current. Plain files, so that `detect` needs no database."""

import json
from dataclasses import asdict, dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from staffroom.core.accidentals.finder.finder import Finder, shipped_finder
from staffroom.core.errors import StaffroomError, UnusableFileError
from staffroom.core.files import FilePath, now, write_atomically

SHIPPED = "shipped"
"""Stands for the finder that comes with Staffroom, whose own name changes from release to release."""


@dataclass(frozen=True)
class ModelRecord:
    """Where one of a workspace's finders came from, and how it did when it was trained."""

    name: str
    created: str | None = None
    """None for the shipped model."""
    parent: str | None = None
    """The name of the model that it was retrained from."""
    trained_on: list[int] = field(default_factory=list)
    """The ids of the pages that it, or a model that it descends from, has learnt from."""
    boxes: int = 0
    figures: dict[str, float] = field(default_factory=dict)
    """How it and its parent did on pages that neither trained on. Empty where there were too few."""


_STORED_RECORD = TypeAdapter(ModelRecord)


class Models:
    """The finders that a workspace has: the shipped one and those retrained there. One of them is current."""

    def __init__(self, workspace_folder: Path) -> None:
        self._folder = workspace_folder / "models"

    def records(self) -> list[ModelRecord]:
        """The shipped model, then the others from old to new."""
        records = [self._record(file) for file in self._folder.glob("accidentals-*.json")]
        return [ModelRecord(shipped_finder().name), *sorted(records, key=lambda record: record.created or "")]

    def table(self) -> list[dict[str, Any]]:
        """A row for each model, as the dashboard and the command line list them."""
        current = self.current().name
        figures = {
            "test_pages": "pages",
            "errors": "new_errors",
            "parent_errors": "old_errors",
            "f1": "new_f1",
            "parent_f1": "old_f1",
        }
        return [
            {
                "model": record.name,
                "current": record.name == current,
                "created": record.created or SHIPPED,
                "parent": record.parent,
                "boxes": record.boxes or None,
                **{column: record.figures.get(key) for column, key in figures.items()},
            }
            for record in self.records()
        ]

    def current(self) -> ModelRecord:
        """The record of the model that now proposes boxes."""
        chosen = self._chosen()
        return self._record(self._folder / f"{chosen}.json") if chosen else ModelRecord(shipped_finder().name)

    def current_file(self) -> Path | None:
        """The file of the current model, or None while the shipped one is current."""
        chosen = self._chosen()
        return self._folder / f"{chosen}.safetensors" if chosen else None

    def finder(self) -> Finder:
        """The current model, loaded and ready to use."""
        file = self.current_file()
        return stored_finder(file) if file else shipped_finder()

    def add(self, file: FilePath, **about: object) -> ModelRecord:
        """Copy a model in, without making it current. `about` sets further fields of its record."""
        name = Finder(file).name
        if not (known := [record for record in self.records() if record.name == name]):
            write_atomically(self._folder / f"{name}.safetensors", Path(file).read_bytes())
            record = {**asdict(ModelRecord(name, now())), **about}
            write_atomically(self._folder / f"{name}.json", json.dumps(record).encode())
        return known[0] if known else self._record(self._folder / f"{name}.json")

    def use(self, name: str) -> None:
        """Make a model current. "shipped" names the one that comes with Staffroom, in every release."""
        shipped, *own = (record.name for record in self.records())
        if name in (SHIPPED, shipped):
            (self._folder / "current").unlink(missing_ok=True)
        elif name in own:
            stored_finder(self._folder / f"{name}.safetensors")
            write_atomically(self._folder / "current", name.encode())
        else:
            raise StaffroomError(f"There is no model '{name}'. Choose from: {', '.join([SHIPPED, *own])}.")

    def _chosen(self) -> str | None:
        file = self._folder / "current"
        return Path(file.read_text(encoding="utf-8").strip()).name if file.exists() else None

    def _record(self, file: Path) -> ModelRecord:
        try:
            return _STORED_RECORD.validate_python(json.loads(file.read_bytes()))
        except (OSError, ValueError) as error:
            raise UnusableFileError(file, "the model's record is missing or damaged") from error


@lru_cache(maxsize=2)
def stored_finder(file: Path, device: str | None = None) -> Finder:
    """Load one of a workspace's finders, and check that its file is undamaged. The last two stay loaded."""
    finder = Finder(file, device)
    # A model is named after its content.
    if finder.name != file.stem:
        raise UnusableFileError(file, "damaged; go back with: staffroom accidentals use shipped")
    return finder
