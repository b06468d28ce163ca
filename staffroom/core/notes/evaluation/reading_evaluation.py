"""Measuring the stroke recogniser and the reading of lines on HOMUS."""

import csv
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from staffroom.core.errors import UnusableFileError
from staffroom.core.notes.datasets.drawing_sets import PenSymbol
from staffroom.core.notes.datasets.lines import SYMBOLS_A_LINE, on_staff, random_lines
from staffroom.core.notes.datasets.signs import BLOCK_REST, NOTES
from staffroom.core.notes.evaluation.contest import with_interval
from staffroom.core.notes.evaluation.few_shot import Row
from staffroom.core.notes.evaluation.rubine import Rubine
from staffroom.core.notes.ink.strokes import CANVAS_SPACE, MIDDLE_LINE
from staffroom.core.notes.melody.melody_reader import MelodyReader
from staffroom.core.notes.melody.primitives import StrokeRecogniser, own_templates

_PRIMITIVE_OF = {
    "dot": "dot",
    "bar line": "upright line",
    "whole note": "hollow head",
    "common time": "left arc",
    **{name: name for name in ("flat", "treble clef", "quarter rest", "eighth rest", BLOCK_REST)},
}
_LEAST_EXAMPLES = 20


def lines_row(reader: MelodyReader, symbols: Sequence[PenSymbol], seed: int) -> Row:
    """A symbol is right if exactly its strokes are one sign with its name."""
    grouped, named = [], []
    for line in random_lines(symbols, np.random.default_rng(seed)):
        if len(line.names) == SYMBOLS_A_LINE:
            read = {sign.strokes: sign.name for sign in reader.read(line.strokes, [0], 1).signs}
            grouped.append(sum(group in read for group in line.names) / SYMBOLS_A_LINE)
            named.append(sum(read.get(group) == name for group, name in line.names.items()) / SYMBOLS_A_LINE)
    right, interval = with_interval(named)
    return {"lines": len(named), "grouped": float(np.mean(grouped)), "grouped_and_named": right, "interval": interval}


def pitch_row(reader: MelodyReader, symbols: Sequence[PenSymbol], heads: Path) -> Row:
    """`heads` is a CSV of each note's `file` stem and its head's `y`. A note not read as one counts as wrong."""
    try:
        with heads.open(encoding="utf-8-sig", newline="") as file:
            levels = {row["file"]: float(row["y"]) for row in csv.DictReader(file)}
    except (KeyError, ValueError, TypeError, csv.Error) as error:
        raise UnusableFileError(heads, "expected a UTF-8 CSV with the columns file and y") from error
    marks = []
    for symbol in (each for each in symbols if each.file in levels):
        steps = [sign.step for sign in reader.read(symbol.strokes).signs if sign.name in NOTES]
        marks.append(float(steps == [round(2 * (MIDDLE_LINE - levels[symbol.file]) / CANVAS_SPACE)]))
    if not marks:
        raise UnusableFileError(heads, "names none of these writers' files")
    right, interval = with_interval(marks)
    return {"notes": len(marks), "right_pitch": right, "interval": interval}


def stroke_rows(known: Sequence[PenSymbol], tested: Sequence[PenSymbol]) -> Iterator[Row]:
    """The stroke recogniser and Rubine's classifier on symbols of one stroke, both taught the same."""
    examples, queries = (
        [(each.name, on_staff(each)[0]) for each in symbols if len(each.strokes) == 1] for symbols in (known, tested)
    )
    common = {name for name, count in Counter(name for name, _ in examples).items() if count >= _LEAST_EXAMPLES}
    protocols = {
        "own templates": (
            [each for each in own_templates() if each[0] in _PRIMITIVE_OF.values()],
            [(_PRIMITIVE_OF[name], stroke) for name, stroke in queries if name in _PRIMITIVE_OF],
        ),
        "training writers": tuple([each for each in some if each[0] in common] for some in (examples, queries)),
    }
    for source, (taught, asked) in protocols.items():
        row: Row = {"taught_by": source, "classes": len({name for name, _ in taught}), "strokes": len(asked)}
        # Templates have no direction, and people do. Rubine's classifier gets whichever serves it.
        both_ways = [(name, stroke[::way]) for name, stroke in taught for way in (1, -1)]
        rubine = Rubine(both_ways if source == "own templates" else taught)
        for method, classifier in (("chain_codes", StrokeRecogniser(taught)), ("rubine", rubine)):
            marks = [float(classifier.name(stroke) == name) for name, stroke in asked]
            row[method], row[f"{method}_interval"] = with_interval(marks)
        yield row
