"""Measuring the finder against boxes, and against counts."""

import csv
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from statistics import median

import pandas as pd

from staffroom.core.accidentals.finder import Finder
from staffroom.core.errors import UnusableFileError
from staffroom.core.scores.material.muscima import Sheet, read_mung
from staffroom.core.scores.reader import read_page, read_pages
from staffroom.core.scores.symbols import ACCIDENTALS, LABELS, NOTE_HEAD, Symbol, match_boxes

COUNTED_FOLDERS = {"validation": "joplin", "test": "mazurkas"}


def compare(pages: Iterable[tuple[Sequence[Symbol], Sequence[Symbol]]]) -> dict[str, float]:
    """Pooled figures from each page's found and true symbols. A hit has the right class and an IoU of 0.5."""
    tally: Counter[str] = Counter()
    for found, true in pages:
        true_of: dict[int | None, Symbol] = {}
        for label in LABELS:
            ours, theirs = ([symbol for symbol in side if symbol.label == label] for side in (found, true))
            pairs = match_boxes(ours, theirs)
            true_of |= {ours[index].id: theirs[match] for index, match in pairs.items()}
            kind = "note_head" if label == NOTE_HEAD else "accidental"
            tally.update({f"{kind} hits": len(pairs), f"{kind} boxes": len(ours) + len(theirs)})
        for symbol in found:
            if symbol.is_accidental and (match := true_of.get(symbol.id)):
                head = true_of[symbol.note_head].id if symbol.note_head in true_of else "unmatched"
                tie = (None if symbol.note_head is None else head, symbol.key_signature)
                tally["links"] += tie == (match.note_head, match.key_signature)
    return {
        "accidental_f1": 2 * tally["accidental hits"] / max(1, tally["accidental boxes"]),
        "note_head_f1": 2 * tally["note_head hits"] / max(1, tally["note_head boxes"]),
        "right_links": tally["links"] / max(1, tally["accidental hits"]),
    }


def evaluate_sheets(finder: Finder, sheets: Sequence[Sheet], *, without_staves: bool = False) -> dict[str, float]:
    """From the image files, as a user would: the staff space is not given."""
    pairs = [
        (finder.detect(read_page(image)).symbols, read_mung(sheet.labels))
        for sheet in sheets
        if sheet.labels and (image := sheet.without_staves if without_staves else sheet.with_staves)
    ]
    return {"pages": len(pairs), **compare(pairs)}


def evaluate_counts(finder: Finder, folder: Path, split: str) -> dict[str, float]:
    """A piece's count error is the sum over classes of |found - counted|, over the counted total. Keys are left out."""
    errors, head_errors = [], []
    for file, counted in _read_counts(folder / "counts.csv"):
        if Path(file).parts[0] == COUNTED_FOLDERS[split]:
            found = sum((finder.detect(page).counts() for page in read_pages(folder / file)), Counter[str]())
            wrong = sum(abs(found[label] - counted[label]) for label in ACCIDENTALS)
            errors.append(wrong / max(1, sum(counted[label] for label in ACCIDENTALS)))
            head_errors.append(abs(found[NOTE_HEAD] - counted[NOTE_HEAD]) / max(1, counted[NOTE_HEAD]))
    if not errors:
        raise UnusableFileError(folder / "counts.csv", f"lists no file under {COUNTED_FOLDERS[split]}/")
    return {"pieces": len(errors), "median_count_error": median(errors), "median_note_head_error": median(head_errors)}


def _read_counts(path: Path) -> list[tuple[str, dict[str, int]]]:
    try:
        table = pd.read_csv(path, sep=None, engine="python", dtype=str, skipinitialspace=True, encoding="utf-8-sig")
        table = table.rename(columns=lambda name: name.strip().lower()).dropna(how="all")
        counts = table[list(LABELS)].astype(int).to_numpy().tolist()
        return [
            (str(file), dict(zip(LABELS, row, strict=True))) for file, row in zip(table["file"], counts, strict=True)
        ]
    except (KeyError, ValueError, csv.Error) as error:
        expected = f"expected the header file,{','.join(LABELS)} over whole numbers"
        raise UnusableFileError(path, f"{expected} ({error})") from error
