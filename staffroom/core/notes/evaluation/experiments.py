"""Running any experiment on drawn symbols by its name, from loading its data to its figures."""

import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from plotly.graph_objects import Figure

from staffroom.core.errors import StaffroomError
from staffroom.core.notes.datasets.drawing_sets import (
    HOMUS_WRITERS,
    DrawingSet,
    PenSymbol,
    drawing_set,
    load_classes,
    load_omniglot,
    read_homus,
)
from staffroom.core.notes.evaluation import few_shot, paper_figures, reading_evaluation
from staffroom.core.notes.evaluation.choices import NotesExperiment, NotesSetup
from staffroom.core.notes.evaluation.contest import Contest
from staffroom.core.notes.evaluation.few_shot import Row
from staffroom.core.notes.melody.melody_reader import MelodyReader
from staffroom.core.notes.models.baselines import SHIPPED_SIAMESE, Baseline, Pixels, load_siamese
from staffroom.core.notes.models.dgpmn import Design
from staffroom.core.notes.models.recogniser import Recogniser
from staffroom.core.training.loop import Run


@dataclass(frozen=True)
class NotesResult:
    """What an experiment measured on one data set."""

    figures: Row | list[Row]
    """One set of named numbers, or a table of them."""
    chart: Figure | None = None
    chart_name: str = ""
    """A name for the chart's file, without a suffix."""


def run_experiment(experiment: NotesExperiment, recogniser: Recogniser, setup: NotesSetup) -> Iterator[NotesResult]:
    """Measure a model. The few-shot experiments give a result for each data set of the setup, and the others one."""
    match experiment:
        case NotesExperiment.LINES:
            reader = MelodyReader(recogniser=recogniser)
            yield NotesResult([reading_evaluation.lines_row(reader, _homus(setup, setup.split), setup.seed)])
        case NotesExperiment.PITCH:
            reader, heads = MelodyReader(recogniser=recogniser), _needed(setup.heads, "a file of note heads")
            yield NotesResult([reading_evaluation.pitch_row(reader, _homus(setup, setup.split), heads)])
        case NotesExperiment.STROKES:
            yield NotesResult(list(reading_evaluation.stroke_rows(_homus(setup, "train"), _homus(setup, setup.split))))
        case NotesExperiment.CURVES:
            yield _learning_curves(setup)
        case _:
            sets, baselines = _held_out_sets(recogniser, setup), _baselines(recogniser, setup)
            for name, drawings in sets.items():
                yield _few_shot_result(experiment, Contest(recogniser, drawings, baselines), name, setup)


def _few_shot_result(experiment: NotesExperiment, contest: Contest, data: str, setup: NotesSetup) -> NotesResult:
    heading: Row = {"data": data, "model": contest.recogniser.name}
    sizes = setup.ways, setup.shots, setup.episodes, setup.seed
    match experiment:
        case NotesExperiment.TABLE:
            return NotesResult([heading | row for row in few_shot.paper_table(contest, setup.episodes, setup.seed)])
        case NotesExperiment.LATENT:
            row, chart = paper_figures.latent_space(contest, setup.seed)
            return NotesResult(heading | row, chart, f"latent-{data}")
        case NotesExperiment.REFUSAL:
            return NotesResult(heading | few_shot.refusal_row(contest, *sizes))
        case NotesExperiment.FINE_TUNING:
            return NotesResult(heading | few_shot.fine_tuning_row(contest, *sizes))
        case NotesExperiment.ALPHABETS:
            return NotesResult(heading | few_shot.episodes_row(contest, *sizes, within_groups=True))
        case _:
            return NotesResult(heading | few_shot.episodes_row(contest, *sizes))


def _learning_curves(setup: NotesSetup) -> NotesResult:
    omniglot = _needed(setup.omniglot, "Omniglot")
    tested_on, trained_on = load_omniglot(omniglot, "evaluation"), load_omniglot(omniglot, "background")
    with tempfile.TemporaryDirectory() as folder:
        run = Run(Path(folder, "dgpmn"), setup.steps, seed=setup.seed, device=setup.device)
        rows, chart = paper_figures.learning_curves(
            trained_on, tested_on, Design(setup.backbone), run, setup.ways, setup.episodes
        )
    return NotesResult(rows, chart, "curves")


def _held_out_sets(recogniser: Recogniser, setup: NotesSetup) -> dict[str, DrawingSet]:
    sets = {}
    if setup.omniglot:
        sets["omniglot"] = load_omniglot(setup.omniglot, "evaluation")
    if setup.homus:
        sets["homus"] = drawing_set(_homus(setup, setup.split))
    if setup.classes:
        sets["classes"] = load_classes(setup.classes, photos=recogniser.network.design.takes_photos)
    return sets


def _baselines(recogniser: Recogniser, setup: NotesSetup) -> dict[str, Baseline]:
    baselines: dict[str, Baseline] = {"pixels": Pixels()}
    # The shipped Siamese network cannot take photographs.
    if setup.siamese or not recogniser.network.design.takes_photos:
        baselines["siamese"] = load_siamese(setup.siamese or SHIPPED_SIAMESE)
    return baselines


def _homus(setup: NotesSetup, split: str) -> list[PenSymbol]:
    return read_homus(_needed(setup.homus, "HOMUS"), HOMUS_WRITERS[split])


def _needed(path: Path | None, what: str) -> Path:
    if path is None:
        raise StaffroomError(f"This experiment needs {what}.")
    return path
