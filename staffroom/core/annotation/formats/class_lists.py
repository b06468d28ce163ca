"""What YOLO's class numbers stand for. Each tool keeps the names in a file of its own kind."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import combinations
from pathlib import Path

import yaml
from pydantic import TypeAdapter

from staffroom.core.annotation.formats.class_names import ClassNames
from staffroom.core.annotation.formats.label_files import InvalidLabelsError, Record, read_json, read_text, reading
from staffroom.core.annotation.images.folders import label_folder, subsets
from staffroom.core.errors import UnusableFileError
from staffroom.core.files import is_hidden
from staffroom.core.music.vocabulary import plain_name

YAML_SUFFIXES = (".yaml", ".yml")

_FOLDERS_UP = 2
"""How far above a lone folder of label files its list of classes is sought: from labels/train to the top."""
_KIND = "list of YOLO classes"


class ClassLists:
    """Finds the names of the classes for the YOLO files in and under the folder `top`. Each list is read once."""

    def __init__(self, top: Path, classes: ClassNames) -> None:
        self._top = top
        self._classes = classes
        self._in_folder = cache(_lists_in)

    def names_for(self, file: Path) -> dict[int, str]:
        """The name of each class number in a label file.

        All the lists of the file's data set must agree, since nothing tells which of them it was written by.
        """
        labels = label_folder(file.parent)
        # Someone who imports only labels/train or train/ means the data set around it.
        last = labels.parent if labels and self._top.is_relative_to(labels) else self._top
        last = last.parent if subsets([last.name]) else last
        folders = [folder for folder in file.parents if folder.is_relative_to(last)]
        # One data set may lie inside another, as in an export, and have other classes.
        last = next(filter(self._is_whole_data_set, folders), last)
        lists = [each for folder in folders if folder.is_relative_to(last) for each in self._in_folder(folder)]
        # A folder of label files alone is no whole data set.
        for folder in file.parents[1 : 1 + _FOLDERS_UP] if self._top == file.parent else ():
            lists = lists or self._in_folder(folder)
        if not lists:
            raise UnusableFileError(
                file, "YOLO's class numbers mean nothing without classes.txt or data.yaml beside them"
            )
        for (first, ours), (second, theirs) in combinations(lists, 2):
            for number in sorted(ours.keys() & theirs.keys()):
                if self._meaning(ours[number]) != self._meaning(theirs[number]):
                    names = f"class {number} is '{ours[number]}' here, but '{theirs[number]}' in {second}"
                    raise UnusableFileError(first, f"{names}; remove or correct the list that is wrong")
        return {number: name for _, names in lists for number, name in names.items()}

    def _is_whole_data_set(self, folder: Path) -> bool:
        has_pages = (folder / "images").is_dir() or (folder / "train" / "images").is_dir()
        return has_pages and not subsets([folder.name]) and bool(self._in_folder(folder))

    def _meaning(self, name: str) -> str:
        return plain_name(sign.name if (sign := self._classes.sign(name)) else self._classes.name_when_added(name))


def is_class_list(file: Path) -> bool:
    """Whether the file's name is one that some tool gives its list of classes."""
    is_named_so = file.name.lower() in ("classes.txt", "notes.json", "_darknet.labels")
    return is_named_so or file.suffix.lower() in (".names", *YAML_SUFFIXES)


def _lists_in(folder: Path) -> list[tuple[Path, dict[int, str]]]:
    readers = {".json": _from_notes, **dict.fromkeys(YAML_SUFFIXES, _from_yaml)}
    lists = []
    for file in sorted(folder.glob("*")):
        if is_class_list(file) and not is_hidden(file.name) and file.is_file():
            read = readers.get(file.suffix.lower(), _from_lines)
            with reading(file, _KIND):
                lists.append((file, dict(read(file))))
    return [(file, names) for file, names in lists if names]


def _from_lines(file: Path) -> Iterator[tuple[int, str]]:
    if not (text := read_text(file).text.rstrip()):
        raise InvalidLabelsError("it is empty")
    for number, line in enumerate(text.split("\n")):
        if not line.strip():
            raise InvalidLabelsError(
                f"line {number + 1} is blank, which some tools count as a class and others do not; "
                "remove the line, or write a name on it"
            )
        yield number, line.strip()


def _from_yaml(file: Path) -> Iterator[tuple[int, str]]:
    """Ultralytics takes a file of any name. One without `names` is about something else."""
    if not re.search(r"""\bnames["']?\s*:""", text := read_text(file).text):
        return
    try:
        # This loader builds nothing but text, so that a class may be called "no" or "null".
        content = yaml.load(text, yaml.BaseLoader)
    except yaml.YAMLError as error:
        line = f" at line {mark.line + 1}" if (mark := getattr(error, "problem_mark", None)) else ""
        raise InvalidLabelsError(f"its YAML is damaged{line}") from error
    names = content.get("names", []) if isinstance(content, dict) else []
    if not isinstance(names, list | dict):
        raise InvalidLabelsError("'names' should list the classes")
    numbered = names if isinstance(names, dict) else dict(enumerate(names))
    for number, name in numbered.items():
        if not (re.fullmatch(r"[0-9]{1,9}", str(number)) and isinstance(name, str)):
            raise InvalidLabelsError("'names' should give each class's number and its name, as in '0: sharp'")
        yield int(number), name


class _Category(Record):
    id: int
    name: str


def _from_notes(file: Path) -> Iterator[tuple[int, str]]:
    """Label Studio writes its list a second time, as notes.json."""
    if "categories" in read_text(file).text and isinstance(content := read_json(file), dict):
        for category in TypeAdapter(list[_Category]).validate_python(content.get("categories", [])):
            yield category.id, category.name
