"""CSV: a row for each box."""

import csv
import io
import math
import re
from collections.abc import Iterator, Sequence
from itertools import chain, product, repeat
from pathlib import Path

from staffroom.core.annotation.formats.class_names import ClassNames
from staffroom.core.annotation.formats.document import Document, Draft
from staffroom.core.annotation.formats.known import CSV
from staffroom.core.annotation.formats.label_files import InvalidLabelsError, read_text, reading
from staffroom.core.annotation.images.image_names import ImageName
from staffroom.core.annotation.labels import Label
from staffroom.core.music.vocabulary import Vocabulary, plain_name
from staffroom.core.text import spreadsheet_text

_SIDES = ("x", "y", "width", "height")
_CORNERS = ("xmin", "ymin", "xmax", "ymax")
_IMAGE_SIZE = ("image_width", "image_height")
_DELIMITERS = ",;\t|"
_SYNONYMS = {
    "image": "file",
    "filename": "file",
    "file_name": "file",
    "class": "label",
    "confidence": "score",
    "w": "width",
    "h": "height",
    "angle": "rotation",
    **{f"{axis}_{end}": axis + end for axis in "xy" for end in ("min", "max")},
    **{
        f"{owner}{gap}{spelling}": f"image_{side}"
        for owner, gap, side in product(("image", "img", "page", "original"), ("_", ""), ("width", "height"))
        for spelling in (side, side[0])
    },
}
"""Other tools' titles of columns, each with the one that is used here."""
_YES, _NO = {"true", "yes", "1", "y", "x", "wahr", "vrai"}, {"false", "no", "0", "n", "", "falsch", "faux"}
_BLANKS = {"na", "n/a", "nan", "null", "none", "-"}
_LIKE_A_FORMULA = re.compile(r"'*[-=+@]")
"""A class's name that is written after an apostrophe, so that no spreadsheet runs it. Reading takes that off again."""
_HEADER_LINES = 20
"""How far down the header is sought, below a title or remarks."""


_LEAST_KNOWN_COLUMNS = 4
"""Of the six that a table of boxes needs. With so many, the user is told of the missing ones. A judgement."""
_ROUNDING = 2
"""In pixels, how far a box's stated size may be from that between its corners. A judgement."""


def write(documents: Sequence[Document], _: Vocabulary) -> Iterator[tuple[str, bytes]]:
    """The name and content of the one file, labels.csv, that holds all the pages' labels."""
    has_shapes = any(label.symbol.shape for document in documents for label in document.labels)
    columns = ["file", "id", "label", *_SIDES, "note_head", "key_signature", "state", "score", "author", "time"]
    text = io.StringIO()
    table = csv.DictWriter(text, [*columns, "shape"] if has_shapes else columns, extrasaction="ignore")
    table.writeheader()
    for document in documents:
        # A page that is known to show nothing gets a row without a box, or it would be lost.
        rows = [_row(label) for label in document.labels] or [{}]
        table.writerows({"file": f"images/{document.image}", **row} for row in rows)
    # Without the byte order mark, Excel garbles names that are not ASCII.
    yield "labels.csv", text.getvalue().encode("utf-8-sig")


def _row(label: Label) -> dict[str, object]:
    symbol, last = label.symbol, label.standing[-1] if label.standing else None
    who = {"author": spreadsheet_text(last.author), "time": last.created} if last else {}
    name = f"'{symbol.label}" if _LIKE_A_FORMULA.match(symbol.label) else symbol.label
    return {**vars(symbol), **symbol.box._asdict(), "label": name, "state": label.state, **who}


def has_header(text: str) -> bool:
    """Whether the text starts like a table of boxes, even one that lacks a column or two."""
    for line in text.split("\n", _HEADER_LINES)[:_HEADER_LINES]:
        columns = {_column(cell.strip(' "')) for cell in re.split(f"[{_DELIMITERS}]", line)}
        if columns & {"file", "label"} and len(columns & {"file", "label", *_SIDES, *_CORNERS}) >= _LEAST_KNOWN_COLUMNS:
            return True
    return False


def read(file: Path, classes: ClassNames) -> list[Draft]:
    """A draft for each image, or page of a PDF, that the table names."""
    drafts: dict[tuple[str, int | None], Draft] = {}
    text, code_page = read_text(file)
    with reading(file, CSV.title):
        for line, row in _rows(text):
            try:
                if not row["file"]:
                    raise InvalidLabelsError("the file's name is empty")
                if (key := (row["file"], _page(row))) not in drafts:
                    image = ImageName.from_path(row["file"], code_page)
                    drafts[key] = Draft(file, CSV, classes, image, page=key[1])
                _take_size(drafts[key], row)
                _add(drafts[key], row, line)
            except InvalidLabelsError as error:
                raise InvalidLabelsError(f"line {line}: {error}") from error
    return list(drafts.values())


def _page(row: dict[str, str]) -> int | None:
    if not row.get("page"):
        return None
    if not (page := _number(row, "page")).is_integer():
        raise InvalidLabelsError(f"page is '{row['page']}', not a whole number")
    return int(page) or None


def _take_size(draft: Draft, row: dict[str, str]) -> None:
    """Note the image's size, if the row states it.

    Where a box is given by its corners, as in TensorFlow's tables, the columns `width` and `height` are the image's.
    """
    columns = _SIDES[2:] if _is_by_corners(row) and row.keys().isdisjoint(_IMAGE_SIZE) else _IMAGE_SIZE
    width, height = (_number(row, column) if row.get(column) else 0 for column in columns)
    if columns != _IMAGE_SIZE and row["label"] and math.dist((width, height), _box(row)[2:]) < _ROUNDING:
        return  # They only repeat the size of the box.
    if any(known and new and known != new for known, new in zip(draft.size, (width, height), strict=True)):
        raise InvalidLabelsError(f"{draft.image} has another size than in the lines before")
    draft.size = width or draft.size[0], height or draft.size[1]


def _is_by_corners(row: dict[str, str]) -> bool:
    return all(column in row for column in _CORNERS)


def _box(row: dict[str, str]) -> list[float]:
    if not _is_by_corners(row):
        return [_number(row, side) for side in _SIDES]
    left, top, right, bottom = (_number(row, side) for side in _CORNERS)
    return [left, top, right - left, bottom - top]


def _add(draft: Draft, row: dict[str, str], line: int) -> None:
    if not row["label"]:
        if any(row[side] for side in (_CORNERS if _is_by_corners(row) else _SIDES)):
            raise InvalidLabelsError("the label is empty")
        return  # An image without boxes.
    if row.get("rotation") and _number(row, "rotation"):
        raise InvalidLabelsError("the box has an angle, and tools differ on how that turns it")
    if (in_key := row.get("key_signature", "").lower()) not in _YES | _NO:
        raise InvalidLabelsError(f"key_signature is '{in_key}', not true or false")
    # A spreadsheet writes the ids of a column with gaps as 7.0.
    key, head = (re.sub(r"[.,]0+$", "", row.get(column, "")) for column in ("id", "note_head"))
    score = _number(row, "score") if row.get("score") else 1.0
    key, shape = key or f"line {line}", plain_name(row.get("shape", "")).rstrip(".")
    name = row["label"].removeprefix("'") if _LIKE_A_FORMULA.match(row["label"]) else row["label"]
    draft.add(key, name, _box(row), row.get("state"), in_key=in_key in _YES, score=score, shape=shape)
    draft.link(key, head)


def _number(row: dict[str, str], column: str) -> float:
    """A cell's number. It may have a decimal point or comma, and thousands set off where that leaves no doubt."""
    if not (text := row[column]):
        raise InvalidLabelsError(f"{column} has no value")
    is_small = column == "score" or (column in _SIDES[2:] and not _is_by_corners(row))
    if not is_small and re.fullmatch(r"[1-9][.,]\d{3}", text):
        raise InvalidLabelsError(
            f"{column} is '{text}', which may or may not be thousands; write it without a separator"
        )
    plain = re.sub(r"^(\d{1,2})(?:[\s'’]|,(?=\d{3}\.)|\.(?=\d{3},))(?=\d{3}\b)", r"\1", text).replace(",", ".")
    try:
        return float(plain.removesuffix("%")) / 100 if column == "score" and plain.endswith("%") else float(plain)
    except ValueError as error:
        raise InvalidLabelsError(f"{column} is '{text}', not a number") from error


def _by_column(columns: Sequence[str], cells: Sequence[str], as_written: Sequence[str]) -> dict[str, str]:
    """A row by its columns' names. Beside a box, "none" and the like are a class's name, and no blank."""
    row = dict(zip(columns, chain(cells, repeat("")), strict=False))
    if any(row.get(side) for side in (*_SIDES[:2], *_CORNERS)):
        row["label"] = dict(zip(columns, as_written, strict=False)).get("label", "").strip()
    return row


def _column(title: str) -> str:
    name = re.sub(r"[\s-]+", "_", title.strip().lower())
    return _SYNONYMS.get(name, name)


def _rows(text: str) -> Iterator[tuple[int, dict[str, str]]]:
    """Each row under the header, with its line's number. A title or Excel's line `sep=;` may come first."""
    lines = io.StringIO(text).readlines()
    for start, line in enumerate(lines[:_HEADER_LINES]):
        table = csv.reader(lines[start:], delimiter=max(_DELIMITERS, key=line.count), skipinitialspace=True)
        try:
            columns = list(map(_column, next(table)))
            if not any({"file", "label", *box} <= set(columns) for box in (_SIDES, _CORNERS)):
                continue
            if twice := [column for column in columns if column and columns.count(column) > 1]:
                raise InvalidLabelsError(f"two columns stand for '{twice[0]}'")
            for row in table:
                cells = ["" if cell.strip().lower() in _BLANKS else cell.strip() for cell in row]
                if any(cells[len(columns) :]):
                    raise InvalidLabelsError(f"line {start + table.line_num} has more cells than the header")
                if any(cells) and list(map(_column, cells)) != columns:
                    yield start + table.line_num, _by_column(columns, cells, row)
            return
        except csv.Error as error:
            raise InvalidLabelsError(f"a quotation mark before line {start + table.line_num} is not closed") from error
    raise InvalidLabelsError(f"expected the columns file, label, {', '.join(_SIDES)}")
