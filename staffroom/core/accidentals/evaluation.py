"""Measuring the finder against boxes, and against counts."""

import csv
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path
from statistics import median

import pandas as pd

from staffroom.core.accidentals.detection import Detection
from staffroom.core.accidentals.finder.finder import Finder
from staffroom.core.errors import UnusableFileError
from staffroom.core.music.vocabulary import FURTHER, NOTE_HEAD, SHIPPED_CLASSES, STANDARD
from staffroom.core.scores.datasets.muscima import MuscimaPage
from staffroom.core.scores.io.mung import read_mung
from staffroom.core.scores.io.reader import read_page, read_pages
from staffroom.core.scores.symbols import Symbol, match_boxes

COUNTED_FOLDERS = {"validation": "joplin", "test": "mazurkas"}
"""The subfolder of the counted scans that each split uses."""

_ON_IT = 0.2
"""The overlap from which a wrong box or a suspected place leads a reviewer to a missed symbol. A judgement."""
_HIT, _LOOSE_HIT = 0.5, 0.3
"""The overlap that makes a hit. People draw the boxes of their own classes more loosely than data sets do."""


def hits(found: Sequence[Symbol], true: Sequence[Symbol]) -> dict[int | None, Symbol]:
    """Match found symbols to true ones of the same class that they overlap enough, and give those by the found ids."""
    true_of: dict[int | None, Symbol] = {}
    for label in dict.fromkeys(symbol.label for symbol in found):
        ours, theirs = ([symbol for symbol in side if symbol.label == label] for side in (found, true))
        pairs = match_boxes(ours, theirs, _HIT if label in SHIPPED_CLASSES.names else _LOOSE_HIT)
        true_of |= {ours[index].id: theirs[match] for index, match in pairs.items()}
    return true_of


def tally(found: Sequence[Symbol], true: Sequence[Symbol]) -> Counter[str]:
    """Count the hits, boxes and errors on one page, of "note_head", "accidental" and further "sign".

    An error is a false box or a missed symbol. "links" counts the accidental hits whose tie is right. "broken links"
    counts those whose true tie is lost or goes to another true note head.
    """
    counts, true_of = Counter[str](), hits(found, true)
    for kind in ("note_head", "accidental", "sign"):
        counts[f"{kind} hits"] = sum(_group(symbol) == kind for symbol in true_of.values())
        counts[f"{kind} boxes"] = sum(_group(symbol) == kind for symbol in (*found, *true))
        counts[f"{kind} errors"] = counts[f"{kind} boxes"] - 2 * counts[f"{kind} hits"]
    for symbol in found:
        if symbol.is_accidental and (match := true_of.get(symbol.id)):
            head = true_of[symbol.note_head].id if symbol.note_head in true_of else "unmatched"
            true_head = None if symbol.note_head is None else head
            right = true_head == match.note_head and symbol.key_signature == match.key_signature
            counts["links"] += right
            counts["broken links"] += not right and head != "unmatched" and match.note_head is not None
            counts["broken links"] += (
                not right and symbol.note_head is None and (match.note_head is not None or match.key_signature)
            )
    return counts


def _group(symbol: Symbol) -> str:
    return "note_head" if symbol.is_head else "accidental" if symbol.is_accidental else "sign"


def f1(counts: Counter[str], *kinds: str) -> float:
    """The F1 score of these kinds together, from a `tally` or the sum of several."""
    hit, boxes = (sum(counts[f"{kind} {what}"] for kind in kinds) for what in ("hits", "boxes"))
    return 2 * hit / max(1, boxes)


def compare(pages: Iterable[tuple[Sequence[Symbol], Sequence[Symbol]]]) -> dict[str, float]:
    """Pooled figures from each page's found and true symbols."""
    total = sum((tally(found, true) for found, true in pages), Counter[str]())
    return {
        "accidental_f1": f1(total, "accidental"),
        "note_head_f1": f1(total, "note_head"),
        "right_links": total["links"] / max(1, total["accidental hits"]),
    }


def errors_in_doubtful_tenth(pages: Iterable[tuple[Detection, Sequence[Symbol]]], labels: Collection[str]) -> float:
    """Of all that a reviewer must mend, the share that the first tenth of the queue leads to.

    A wrong box is one error, also where it lies on a symbol that it fails to hit. A symbol with no box on it is one
    too, and the queue holds it only if a suspected place lies on it.
    """
    queue: list[tuple[float, bool]] = []
    unqueued = 0
    for detection, true in pages:
        found, suspected = (
            [each for each in part if each.label in labels] for part in (detection.symbols, detection.suspected)
        )
        right = hits(found, true)
        missed = [symbol for symbol in true if symbol.label in labels and symbol not in right.values()]
        covered = match_boxes([symbol for symbol in found if symbol.id not in right], missed, _ON_IT).values()
        missed = [symbol for index, symbol in enumerate(missed) if index not in covered]
        leads = match_boxes(suspected, missed, _ON_IT)
        queue += [(detection.doubts[symbol.id], symbol.id not in right) for symbol in found]
        queue += [(detection.doubts[symbol.id], index in leads) for index, symbol in enumerate(suspected)]
        unqueued += len(missed) - len(leads)
    wrong = [is_error for _, is_error in sorted(queue, key=lambda entry: -entry[0])]
    errors = sum(wrong) + unqueued
    return sum(wrong[: len(wrong) // 10]) / errors if errors else 1.0


def evaluate_muscima(
    finder: Finder, copies: Sequence[MuscimaPage], *, without_staves: bool = False
) -> dict[str, float]:
    """Measure a finder and its order of review on MUSCIMA++'s pages. As for a user, no staff space is given."""
    pairs = [
        (finder.propose(read_page(image)), read_mung(copy.labels).symbols)
        for copy in copies
        if copy.labels and (image := copy.without_staves if without_staves else copy.with_staves)
    ]
    return {
        "pages": len(pairs),
        **compare((detection.symbols, true) for detection, true in pairs),
        "accidental_errors_in_doubtful_tenth": errors_in_doubtful_tenth(pairs, finder.vocabulary.accidentals),
        "all_errors_in_doubtful_tenth": errors_in_doubtful_tenth(pairs, finder.basic_vocabulary.names),
    }


def evaluate_signs(finder: Finder, copies: Sequence[MuscimaPage]) -> dict[str, float]:
    """The F1 of each further shipped class on MUSCIMA++'s pages, and the share of found heads whose shape is right."""
    counts, right_shapes = Counter[str](), list[bool]()
    for copy in copies:
        assert copy.labels
        found = finder.detect(read_page(copy.with_staves), SHIPPED_CLASSES).symbols
        true = read_mung(copy.labels, SHIPPED_CLASSES).symbols
        true_of = hits(found, true)
        counts.update(f"{symbol.label} hits" for symbol in true_of.values())
        counts.update(f"{symbol.label} boxes" for symbol in (*found, *true))
        right_shapes += [each.shape == true_of[each.id].shape for each in found if each.is_head and each.id in true_of]
    clefs, rests = ([name for name in FURTHER.names if name.endswith(ending)] for ending in ("clef", "rest"))
    return {
        "pages": len(copies),
        "clefs_and_rests_f1": f1(counts, *clefs, *rests),
        "clefs_f1": f1(counts, *clefs),
        "rests_f1": f1(counts, *rests),
        **{f"{name}_f1": f1(counts, name) for name in FURTHER.names},
        "right_shapes": sum(right_shapes) / max(1, len(right_shapes)),
    }


def evaluate_counts(finder: Finder, folder: Path, split: str) -> dict[str, float]:
    """Measure a finder on scanned pieces for which `counts.csv` gives the number of each symbol.

    A piece's count error is the sum over classes of |found - counted|, over the counted total. Key signatures are left
    out.
    """
    errors, head_errors = [], []
    for file, counted in _read_counts(folder / "counts.csv"):
        if Path(file).parts[0] == COUNTED_FOLDERS[split]:
            found = sum((finder.detect(page).counts() for page in read_pages(folder / file)), Counter[str]())
            wrong = sum(abs(found[label] - counted[label]) for label in STANDARD.accidentals)
            errors.append(wrong / max(1, sum(counted[label] for label in STANDARD.accidentals)))
            head_errors.append(abs(found[NOTE_HEAD] - counted[NOTE_HEAD]) / max(1, counted[NOTE_HEAD]))
    if not errors:
        raise UnusableFileError(folder / "counts.csv", f"lists no file under {COUNTED_FOLDERS[split]}/")
    return {"pieces": len(errors), "median_count_error": median(errors), "median_note_head_error": median(head_errors)}


def _read_counts(path: Path) -> list[tuple[str, dict[str, int]]]:
    try:
        table = pd.read_csv(path, sep=None, engine="python", dtype=str, skipinitialspace=True, encoding="utf-8-sig")
        table = table.rename(columns=lambda name: name.strip().lower()).dropna(how="all")
        counts = table[list(STANDARD.names)].astype(int).to_numpy().tolist()
        return [
            (str(file), dict(zip(STANDARD.names, row, strict=True)))
            for file, row in zip(table["file"], counts, strict=True)
        ]
    except (KeyError, ValueError, csv.Error) as error:
        expected = f"expected the header file,{','.join(STANDARD.names)} over whole numbers"
        raise UnusableFileError(path, f"{expected} ({error})") from error
