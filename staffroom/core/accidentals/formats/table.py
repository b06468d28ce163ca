"""CSV: a row for each box."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from staffroom.core.accidentals.formats.document import Document, Draft, reading
from staffroom.core.text import spreadsheet_text

_SIDES = ("x", "y", "width", "height")
_CORNERS = ("xmin", "ymin", "xmax", "ymax")
_SYNONYMS = {
    "image": "file",
    "filename": "file",
    "file_name": "file",
    "class": "label",
    "confidence": "score",
    "w": "width",
    "h": "height",
}
_YES, _NO = {"true", "yes", "1", "y", "x", "wahr", "vrai"}, {"false", "no", "0", "n", "", "falsch", "faux"}
_BLANKS = {"na", "n/a", "nan", "null", "none", "-"}
_HEADER_LINES = 20


def write(documents: Sequence[Document]) -> Iterator[tuple[str, bytes]]:
    text = io.StringIO()
    table = csv.writer(text)
    table.writerow(["file", "id", "label", *_SIDES, "note_head", "key_signature", "state", "score", "author", "time"])
    for document in documents:
        file = f"images/{document.image}"
        for label in document.labels:
            symbol, last = label.symbol, label.standing[-1] if label.standing else None
            who = (spreadsheet_text(last.author), last.created) if last else ("", "")
            table.writerow(
                [
                    file,
                    symbol.id,
                    symbol.label,
                    *symbol.box,
                    symbol.note_head,
                    symbol.key_signature,
                    label.state,
                    symbol.score,
                    *who,
                ]
            )
    # Without the mark, Excel garbles names that are not ASCII.
    yield "labels.csv", text.getvalue().encode("utf-8-sig")


def read(file: Path) -> list[Draft]:
    drafts: dict[tuple[str, float | None], Draft] = {}
    with reading(file, "CSV"):
        for line, row in _rows(file.read_text(encoding="utf-8-sig")):
            try:
                image, page = row["file"], _number(row, "page") if row.get("page") else None
                if not image:
                    raise ValueError("the file's name is empty")
                _add(drafts.setdefault((image, page), Draft(file, image, page=(page and int(page)) or None)), row, line)
            except ValueError as error:
                raise ValueError(f"line {line}: {error}") from error
    return list(drafts.values())


def _add(draft: Draft, row: dict[str, str], line: int) -> None:
    if "x" in row:
        box = [_number(row, side) for side in _SIDES]
    else:
        left, top, right, bottom = (_number(row, side) for side in _CORNERS)
        box = [left, top, right - left, bottom - top]
    if (in_key := row.get("key_signature", "").lower()) not in _YES | _NO:
        raise ValueError(f"key_signature is '{in_key}', not true or false")
    # A spreadsheet writes the ids of a column with gaps as 7.0.
    key, head = (re.sub(r"[.,]0+$", "", row.get(column, "")) for column in ("id", "note_head"))
    score = _number(row, "score") if row.get("score") else 1.0
    draft.add(key or f"line {line}", row["label"], box, row.get("state"), in_key=in_key in _YES, score=score)
    draft.link(key or f"line {line}", head)


def _number(row: dict[str, str], column: str) -> float:
    text = row[column]
    if column not in ("score", "width", "height") and re.fullmatch(r"[1-9][.,]\d{3}", text):
        raise ValueError(f"{column} is '{text}', which may or may not be thousands; write it without a separator")
    try:
        return float(text.replace(",", "."))
    except ValueError as error:
        raise ValueError(f"{column} is '{text}', not a number") from error


def _rows(text: str) -> Iterator[tuple[int, dict[str, str]]]:
    """Each row under the header, which may follow a title, with its line's number."""
    lines = io.StringIO(text).readlines()
    for start, line in enumerate(lines[:_HEADER_LINES]):
        delimiter = max(",;\t|", key=line.count)
        try:
            table = csv.reader(lines[start:], delimiter=delimiter, skipinitialspace=True)
            names = [re.sub(r"[\s-]+", "_", cell.strip().lower()) for cell in next(table)]
            columns = [_SYNONYMS.get(name, name) for name in names]
            if {"file", "label"} <= set(columns) and (set(_SIDES) <= set(columns) or set(_CORNERS) <= set(columns)):
                if len(named := [column for column in columns if column]) > len(set(named)):
                    raise ValueError("two columns have the same name")
                for row in table:
                    cells = ["" if cell.strip().lower() in _BLANKS else cell.strip() for cell in row]
                    if any(cells[len(columns) :]):
                        raise ValueError(f"line {start + table.line_num} has more cells than the header")
                    if any(cells) and [re.sub(r"[\s-]+", "_", cell.lower()) for cell in cells] != names:
                        yield start + table.line_num, dict(zip(columns, cells + [""] * len(columns), strict=False))
                return
        except csv.Error as error:
            raise ValueError(str(error)) from error
    raise ValueError(f"expected the columns file, label, {', '.join(_SIDES)}")
