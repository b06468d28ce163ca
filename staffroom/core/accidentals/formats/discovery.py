"""Finding label files, whatever their format."""

import re
import zipfile
import zlib
from functools import cache
from pathlib import Path

from staffroom.core.accidentals.formats import coco, label_studio, mung, table, yolo
from staffroom.core.accidentals.formats.document import Draft, read_json
from staffroom.core.errors import UnusableFileError
from staffroom.core.files import files_under
from staffroom.core.scores.reader import SCORE_SUFFIXES

LABEL_SUFFIXES = frozenset({".json", ".xml", ".csv", ".tsv", ".txt"})
MAX_ARCHIVE_BYTES = 50_000_000_000
MAX_ARCHIVE_FILES = 200_000

_MOST_EXPANSION = 1000
_NOT_LABELS = {*yolo.CLASS_LISTS, "train.txt", "val.txt", "valid.txt", "test.txt"}


def unpack(archive: Path, folder: Path) -> None:
    """Nothing is written outside `folder`, and no link is made."""
    try:
        with zipfile.ZipFile(archive) as file:
            members = file.infolist()
            size = sum(member.file_size for member in members)
            if len(members) > MAX_ARCHIVE_FILES or size > min(
                MAX_ARCHIVE_BYTES, 10**8 + _MOST_EXPANSION * archive.stat().st_size
            ):
                raise UnusableFileError(
                    archive,
                    f"it would unpack to {size // 10**6:,} MB in {len(members):,} files, which is over the limit",
                )
            for member in members:
                member.filename = _as_utf8(member).replace("\\", "/")
                if member.filename.startswith("/") or ".." in member.filename.split("/"):
                    raise UnusableFileError(
                        archive, f"'{member.filename}' would be written outside the archive's folder"
                    )
            file.extractall(folder, members)
    except (zipfile.BadZipFile, zlib.error, RuntimeError, NotImplementedError, EOFError) as error:
        raise UnusableFileError(archive, "not a zip archive that can be read: it is damaged or encrypted") from error


def _as_utf8(member: zipfile.ZipInfo) -> str:
    """macOS and Linux write UTF-8 names without saying so."""
    return member.filename if member.flag_bits & 0x800 else member.filename.encode("cp437").decode(errors="replace")


def read_labels(path: Path) -> list[Draft]:
    """All the labels in a file or under a folder. In a folder, files that are no label files are passed over."""
    top = path if path.is_dir() else None
    files = map(Path, files_under(path, LABEL_SUFFIXES)) if top else [path]
    class_list = cache(yolo.read_class_list)
    drafts = []
    for file in files:
        suffix = file.suffix.lower()
        if suffix == ".json":
            drafts += _read_json(file)
        elif suffix == ".xml" and (not top or _starts_like(file, rb"<(Nodes|CropObjectList)\b")):
            drafts.append(mung.read(file))
        elif suffix in (".csv", ".tsv") and (not top or _starts_like(file, rb"(?i)label|class")):
            drafts += table.read(file)
        elif suffix == ".txt" and _is_yolo(file):
            if not (names := yolo.find_class_list(file, None if file.parent == top else top)):
                raise UnusableFileError(
                    file, "YOLO's class numbers mean nothing without classes.txt or data.yaml beside them"
                )
            drafts.append(yolo.read(file, class_list(names)))
    if not (drafts or top or path.suffix.lower() in SCORE_SUFFIXES or path.name in (*_NOT_LABELS, "notes.json")):
        raise UnusableFileError(path, "holds no labels in COCO, YOLO, MuNG, Label Studio JSON or CSV")
    return drafts


def _read_json(file: Path) -> list[Draft]:
    content = read_json(file)
    if isinstance(content, dict) and ("images" in content or ("annotations" in content and "data" not in content)):
        return coco.read(file, content)
    tasks = content if isinstance(content, list) else [content]
    is_tasks = any(isinstance(task, dict) and ("annotations" in task or "annotator" in task) for task in tasks)
    return label_studio.read(file, tasks) if is_tasks else []


def _is_yolo(file: Path) -> bool:
    in_labels = "labels" in file.parts[-3:-1]
    return file.name not in _NOT_LABELS and (in_labels or _starts_like(file, rb"\A\W*\d+(\s+[-\d.,e]+){4}"))


def _starts_like(file: Path, pattern: bytes) -> bool:
    with file.open("rb") as content:
        return bool(re.search(pattern, content.read(4096).replace(b"\0", b"")))
