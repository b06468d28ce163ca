"""`staffroom accidentals`, and its training and evaluation."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from staffroom.cli import options
from staffroom.cli.output import Batch, print_figures, print_json, print_table

app = typer.Typer(help="Find note heads and accidentals.", no_args_is_help=True)


@app.command()
def detect(
    files: options.Files,
    as_json: options.Json = False,
    staff_space: options.StaffSpace = None,
    model: options.Model = None,
    device: options.Device = None,
    workspace: options.IgnoredWorkspace = None,
) -> None:
    """Find every note head and accidental on each page. The table gives counts, the JSON every box."""
    from staffroom.core.accidentals.finder import SHIPPED_WEIGHTS, Finder
    from staffroom.core.scores.symbols import LABELS

    finder = Finder(model or SHIPPED_WEIGHTS, device)
    columns = [*LABELS, "key_signature"]
    with Batch() as batch:
        rows = []
        for page in batch.pages(files, staff_space, show_progress=not as_json):
            detection = finder.detect(page)
            if as_json:
                print_json(detection.to_json())
            else:
                counts = detection.counts()
                rows.append([page.file, page.number, *(counts[column] for column in columns), detection.reason])
        print_table(
            ["file", "page", "heads", "sharp", "flat", "natural", "double sharp", "double flat", "in keys", "note"],
            rows,
        )


def train(
    out: options.Out,
    muscima: options.Muscima = None,
    cvc_muscima: options.CvcMuscima = None,
    kern: options.Kern = None,
    fonts: options.Fonts = None,
    engraved_pages: options.EngravedPages = 480,
    steps: options.Steps = 40_000,
    minutes: options.Minutes = None,
    seed: options.Seed = 0,
    device: options.Device = None,
) -> None:
    """Train the finder on MUSCIMA++'s training writers, on engraved pages, or both."""
    from staffroom.core.accidentals.training import train_finder
    from staffroom.core.scores.material.corpus import Sources, build_corpus
    from staffroom.core.training.loop import Run

    options.require_any(muscima=muscima, kern=kern)
    run = Run(out, steps, minutes, seed, device)
    train_finder(build_corpus(Sources(muscima, cvc_muscima, kern, fonts, engraved_pages), seed), run)


def evaluate(
    muscima: options.Muscima = None,
    cvc_muscima: options.CvcMuscima = None,
    counted_scans: Annotated[Path | None, options.data_folder("Scanned pieces with their counts.csv.")] = None,
    split: Annotated[Literal["test", "validation"], typer.Option(help="Which writers and pieces.")] = "test",
    without_staves: Annotated[bool, typer.Option("--without-staves", help="Use the pages without staves.")] = False,
    model: options.Model = None,
    device: options.Device = None,
    as_json: options.Json = False,
) -> None:
    """F1 on MUSCIMA++'s held-out writers, and the count error on printed scans."""
    from staffroom.core.accidentals.evaluation import evaluate_counts, evaluate_sheets
    from staffroom.core.accidentals.finder import SHIPPED_WEIGHTS, Finder
    from staffroom.core.scores.material.muscima import find_labelled_sheets

    options.require_any(muscima=muscima, counted_scans=counted_scans)
    finder = Finder(model or SHIPPED_WEIGHTS, device)
    about = {"split": split, "model": finder.name}
    if muscima:
        sheets = find_labelled_sheets(muscima, cvc_muscima or muscima, split)
        figures = evaluate_sheets(finder, sheets, without_staves=without_staves)
        print_figures({"data": "muscima", **about, **figures}, as_json)
    if counted_scans:
        print_figures({"data": "counted-scans", **about, **evaluate_counts(finder, counted_scans, split)}, as_json)
