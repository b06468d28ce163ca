"""Measuring the stroke recogniser and the reading of lines on HOMUS."""

import csv
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from staffroom.core.errors import StaffroomError, UnusableFileError
from staffroom.core.notes.datasets.drawing_sets import PenSymbol
from staffroom.core.notes.datasets.lines import SYMBOLS_A_LINE, on_staff, random_lines
from staffroom.core.notes.datasets.signs import BLOCK_REST, NOTES
from staffroom.core.notes.evaluation.contest import with_interval
from staffroom.core.notes.evaluation.few_shot import Row
from staffroom.core.notes.evaluation.rubine import Rubine
from staffroom.core.notes.ink.strokes import CANVAS_SPACE, MIDDLE_LINE, Stroke
from staffroom.core.notes.melody.melody_reader import MelodyReader
from staffroom.core.notes.melody.primitives import StrokeRecogniser, in_both_directions, own_templates

_PRIMITIVE_OF = {
    "dot": "dot",
    "bar line": "upright line",
    "whole note": "hollow head",
    "common time": "left arc",
    **{name: name for name in ("flat", "treble clef", "quarter rest", "eighth rest", BLOCK_REST)},
}
"""The template's name for each of HOMUS's symbols that can be one stroke."""
_LEAST_EXAMPLES = 20
"""A symbol takes part if the training writers drew it in one stroke at least so often."""


def lines_row(reader: MelodyReader, symbols: Sequence[PenSymbol], seed: int) -> Row:
    """The shares of the symbols in random lines that are grouped rightly, and that are also named rightly."""
    grouped, named = [], []
    for line in random_lines(symbols, np.random.default_rng(seed)):
        if len(line.names) == SYMBOLS_A_LINE:
            read = {sign.strokes: sign.name for sign in reader.read(line.strokes, [0], 1).signs}
            grouped.append(sum(group in read for group in line.names) / SYMBOLS_A_LINE)
            named.append(sum(read.get(group) == name for group, name in line.names.items()) / SYMBOLS_A_LINE)
    if not named:
        raise StaffroomError(f"This needs a writer with at least {SYMBOLS_A_LINE} symbols.")
    right, interval = with_interval(named)
    return {"lines": len(named), "grouped": float(np.mean(grouped)), "grouped_and_named": right, "interval": interval}


def pitch_row(reader: MelodyReader, symbols: Sequence[PenSymbol], heads: Path) -> Row:
    """The share of notes that are read on the right line or space. A note that is not read as one counts as wrong.

    `heads` is a CSV with each note's `file`, without the suffix, and the `y` of its head.
    """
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
    """The accuracy of the stroke recogniser and of Rubine's classifier on the `tested` symbols that are one stroke.

    Both are taught by the project's templates for the first row, and by the `known` symbols for the second.
    """
    examples, queries = (
        [(each.name, on_staff(each)[0]) for each in symbols if len(each.strokes) == 1] for symbols in (known, tested)
    )
    common = {name for name, count in Counter(name for name, _ in examples).items() if count >= _LEAST_EXAMPLES}
    templates = [each for each in own_templates() if each[0] in _PRIMITIVE_OF.values()]
    primitives = [(_PRIMITIVE_OF[name], stroke) for name, stroke in queries if name in _PRIMITIVE_OF]
    taught, asked = ([each for each in some if each[0] in common] for some in (examples, queries))
    if len(common) < 2 or not asked or not primitives:
        raise StaffroomError(
            f"This needs two symbols that the training writers drew in one stroke {_LEAST_EXAMPLES} times each, "
            "and such symbols by the test writers."
        )
    # People draw in either direction and templates in one, so Rubine's classifier is taught them both ways.
    yield {"taught_by": "own templates"} | _stroke_figures(templates, Rubine(in_both_directions(templates)), primitives)
    yield {"taught_by": "training writers"} | _stroke_figures(taught, Rubine(taught), asked)


def _stroke_figures(taught: Sequence[tuple[str, Stroke]], rubine: Rubine, asked: Sequence[tuple[str, Stroke]]) -> Row:
    row: Row = {"classes": len({name for name, _ in taught}), "strokes": len(asked)}
    for method, classifier in (("chain_codes", StrokeRecogniser(taught)), ("rubine", rubine)):
        marks = [float(classifier.name(stroke) == name) for name, stroke in asked]
        row[method], row[f"{method}_interval"] = with_interval(marks)
    return row
