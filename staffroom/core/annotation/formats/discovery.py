"""Finding label files, whatever their format, among the other files of a data set."""

import re
from collections import Counter
from functools import cache
from pathlib import Path

from staffroom.core.annotation.formats import coco, deepscores, label_studio, mung, table, yolo
from staffroom.core.annotation.formats.class_lists import ClassLists, is_class_list
from staffroom.core.annotation.formats.class_names import ClassNames
from staffroom.core.annotation.formats.document import Draft
from staffroom.core.annotation.formats.known import IMPORT_TITLES, YOLO
from staffroom.core.annotation.formats.label_files import read_json, reading
from staffroom.core.annotation.images.folders import label_folder
from staffroom.core.errors import UnusableFileError
from staffroom.core.files import files_under
from staffroom.core.scores.io.reader import SCORE_SUFFIXES

LABEL_SUFFIXES = frozenset({".json", ".xml", ".csv", ".tsv", ".txt"})

_WORKBOOK_SUFFIXES = frozenset({".xlsx", ".xls", ".ods", ".numbers"})
_START_BYTES = 16_384
"""How much of a file is looked at to tell its format."""
_JSON_KEYS = re.compile(r'"(images|annotations|categories|annotator)"\s*:')
_YOLO_ROW = re.compile(r"\W*\d+(\.0*)?([ \t,;]+[-+]?[\d.][-+\d.eE]*){4}")
"""A class's number and four more numbers."""
_ANY_ROW = re.compile(r"^[ \t]*\S+([ \t,;]+[-+]?[\d.][-+\d.eE]*){2,}[ \t]*$", re.MULTILINE)
"""A word and at least two numbers, as in a row of boxes that is damaged."""
_NOTES = re.compile(r"read.?me.*|notes?|licen[cs]e|todo|changelog|train|val|valid|test", re.IGNORECASE)
"""The stems of files that come with labels and hold none."""
_LABEL_FILES = re.compile(r"(.*[\W_])?(labels|annotations(\.coco)?)|instances_.*|mung|tasks", re.IGNORECASE)
"""The stems of files that are meant to hold labels, however damaged they are."""


def read_labels(path: Path, classes: ClassNames) -> list[Draft]:
    """All the labels in a file or under a folder. In a folder, files that are no label files are passed over."""
    if path.is_dir():
        source = _Source(path, classes)
        return [draft for file in files_under(path, LABEL_SUFFIXES) for draft in source.read(Path(file))]
    goes_with_labels = path.suffix.lower() in {*SCORE_SUFFIXES, ".manifest"} or _NOTES.fullmatch(path.stem)
    drafts = _Source(path.parent, classes).read(path, is_named=True)
    if not (drafts or goes_with_labels or is_class_list(path)):
        raise no_labels(path)
    return drafts


def no_labels(path: Path) -> UnusableFileError:
    """The error for a file or folder in which nothing was found."""
    workbooks = files_under(path, _WORKBOOK_SUFFIXES) if path.is_dir() else [str(path)]
    if workbooks and Path(workbooks[0]).suffix.lower() in _WORKBOOK_SUFFIXES:
        return UnusableFileError(workbooks[0], "a workbook is not read; save its sheet as CSV")
    return UnusableFileError(path, f"no labels in {IMPORT_TITLES} were found")


class _Source:
    """Reads the label files in and under one folder, each in the format that it turns out to have."""

    def __init__(self, folder: Path, classes: ClassNames) -> None:
        self._classes = classes
        self._class_lists = ClassLists(folder, classes)
        self._image_stems = cache(_image_stems)

    def read(self, file: Path, *, is_named: bool = False) -> list[Draft]:
        """The drafts in a file, or none if it is no label file.

        A file that the user has named is read as its suffix says, and any other by what it holds.
        """
        suffix = file.suffix.lower()
        if suffix not in LABEL_SUFFIXES or (is_class_list(file) and suffix != ".json"):
            return []
        start, is_meant = _start(file), is_named or bool(_LABEL_FILES.fullmatch(file.stem))
        if suffix == ".json":
            return _read_json(file, is_meant or bool(_JSON_KEYS.search(start)), self._classes)
        if suffix == ".xml":
            is_mung = re.search(r"<(Nodes|CropObjectList)\b", start) and not _is_studio_backup(file)
            return [mung.read(file, self._classes)] if is_mung or is_named or file.name == mung.STUDIO_FILE else []
        # A spreadsheet saves its "Unicode text" as .txt.
        if table.has_header(start) or (is_meant and suffix != ".txt"):
            return table.read(file, self._classes)
        return self._read_yolo(file, start) if suffix == ".txt" else []

    def _read_yolo(self, file: Path, start: str) -> list[Draft]:
        if not _YOLO_ROW.match(start):
            labels = label_folder(file.parent)
            if labels is None or labels.name.lower() != "labels":
                return []
            # An empty file says that its image shows nothing, and a damaged one must not pass for a note.
            has_image = file.stem in self._image_stems(labels.parent / "images" / file.parent.relative_to(labels))
            is_note = _NOTES.fullmatch(file.stem) or (start.strip() and not _ANY_ROW.search(start))
            if is_note and not has_image:
                skipped = Counter({f"file '{file.name}' without boxes": 1})
                return [Draft(file, YOLO, self._classes, None, skipped=skipped)]
        return [yolo.read(file, self._class_lists.names_for(file), self._classes)]


def _read_json(file: Path, is_meant: bool, classes: ClassNames) -> list[Draft]:
    """Tell the JSON formats apart by their keys. Damage is an error only in a file that is meant to hold labels."""
    try:
        content = read_json(file)
    except UnusableFileError:
        if is_meant:
            raise
        return []
    if isinstance(content, dict) and "annotations" in content and "data" not in content:
        read = deepscores.read if isinstance(content["annotations"], dict) else coco.read
        return read(file, content, classes)
    if isinstance(content, dict) and "images" in content and "categories" in content:
        return coco.read(file, content, classes)
    tasks = content if isinstance(content, list) else [content]
    is_tasks = any(isinstance(task, dict) and ("annotations" in task or "annotator" in task) for task in tasks)
    return label_studio.read(file, tasks, classes) if is_tasks else []


def _is_studio_backup(file: Path) -> bool:
    return file.parent.name == "backups" and (file.parent.parent / mung.STUDIO_FILE).is_file()


def _image_stems(folder: Path) -> set[str]:
    return {file.stem for file in folder.glob("*") if file.suffix.lower() in SCORE_SUFFIXES}


def _start(file: Path) -> str:
    """Enough of the text to tell what the file is. Letters that are not ASCII play no part in that."""
    with reading(file, "text"), file.open("rb") as content:
        start = content.read(_START_BYTES)
    return re.sub(rb"[\0\x80-\xff]", b"", start).decode().replace("\r\n", "\n").replace("\r", "\n")
