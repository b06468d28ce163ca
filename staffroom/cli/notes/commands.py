"""`staffroom notes`."""

from pathlib import Path
from typing import Annotated

import typer

from staffroom.cli import options
from staffroom.cli.given_files import GivenFiles
from staffroom.cli.output import print_json, print_lines, print_table

app = typer.Typer(help="Name drawn symbols from a few examples, and read drawn melodies.", no_args_is_help=True)


@app.command()
def classify(
    files: options.Files,
    support: Annotated[
        Path, typer.Option(exists=True, help="A lesson file, or a subfolder of images or stroke files per class.")
    ],
    as_json: options.Json = False,
    model: options.Model = None,
    device: options.Device = None,
    workspace: options.IgnoredWorkspace = None,
) -> None:
    """Name each drawing (an image or a HOMUS stroke file) as one of the support's classes, or as none."""
    from staffroom.core.notes.ink.drawing import DRAWING_SUFFIXES
    from staffroom.core.notes.lessons.lesson import Lesson
    from staffroom.core.notes.models.recogniser import SHIPPED_WEIGHTS, Recogniser

    with GivenFiles() as given:
        recogniser = Recogniser(model or SHIPPED_WEIGHTS, device)
        lesson = (
            Lesson.from_folder(support, recogniser, given.fail)
            if support.is_dir()
            else Lesson.load(support, recogniser)
        )
        rows = []
        for file, drawing in given.each(files, DRAWING_SUFFIXES, lambda file: [(file, recogniser.read(file))]):
            answer = lesson.classify(drawing)
            if as_json:
                print_json({"file": file, **answer.to_json()})
            else:
                best = [f"{label} ({probability:.0%})" for label, probability in answer.ranking[:3]]
                verdict, *runners_up = [answer.reason, *best] if answer.reason else best
                rows.append([file, verdict, ", ".join(runners_up)])
        print_table(["file", "answer", "runners-up"], rows)


@app.command()
def read(
    file: Annotated[Path, typer.Argument(help="A stroke file in HOMUS's format.")],
    middle_line: Annotated[list[float] | None, typer.Option(help="Its y, once for each staff. By default 150.")] = None,
    staff_space: Annotated[float, typer.Option(min=1e-6, help="From one staff line to the next.")] = 14,
    musicxml: Annotated[Path | None, typer.Option(dir_okay=False, help="Save the melody there.")] = None,
    midi: Annotated[Path | None, typer.Option(dir_okay=False, help="Save the melody there.")] = None,
    as_json: options.Json = False,
    model: options.Model = None,
    workspace: options.IgnoredWorkspace = None,
) -> None:
    """Read strokes on a staff as a melody."""
    from staffroom.core.files import write_atomically
    from staffroom.core.notes.ink.strokes import MIDDLE_LINE, read_strokes
    from staffroom.core.notes.melody.melody_reader import MelodyReader
    from staffroom.core.notes.models.recogniser import SHIPPED_WEIGHTS, Recogniser

    reader = MelodyReader(recogniser=Recogniser(model or SHIPPED_WEIGHTS))
    melody = reader.read(read_strokes(file).strokes, middle_line or [MIDDLE_LINE], staff_space)
    if musicxml:
        write_atomically(musicxml, melody.to_musicxml().encode())
    if midi:
        write_atomically(midi, melody.to_midi())
    reading = melody.to_json()
    if as_json:
        print_json({"file": str(file), **reading})
        return
    rows = [[sign["staff"] + 1, sign["name"], sign["pitch"], f"{sign['confidence']:.0%}"] for sign in reading["signs"]]
    print_table(["staff", "sign", "pitch", "confidence"], rows)
    print_lines(reading["remarks"])
