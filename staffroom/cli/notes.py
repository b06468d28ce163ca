"""`staffroom notes`, and its training and evaluation."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from staffroom.cli import options
from staffroom.cli.output import Batch, print_figures, print_json, print_table

app = typer.Typer(help="Name drawn symbols from a few examples.", no_args_is_help=True)

Omniglot = Annotated[Path | None, options.data_folder("Omniglot: holds images_background and images_evaluation.")]
Homus = Annotated[Path | None, options.data_folder("HOMUS: stroke files in a folder per writer.")]


@app.command()
def classify(
    files: options.Files,
    support: Annotated[Path, options.data_folder("Examples: a subfolder of images or stroke files per class.")],
    as_json: options.Json = False,
    model: options.Model = None,
    workspace: options.IgnoredWorkspace = None,
) -> None:
    """Name each drawing (an image or a HOMUS stroke file) as one of the support's classes."""
    from staffroom.core.notes.drawing import DRAWING_SUFFIXES, read_drawing
    from staffroom.core.notes.lesson import Lesson, Recogniser

    with Batch() as batch:
        lesson = Lesson.from_folder(support, Recogniser(model) if model else None, batch.fail)
        rows = []
        for file, drawing in batch.each(files, DRAWING_SUFFIXES, lambda file: [(file, read_drawing(file))]):
            answer = lesson.classify(drawing)
            if as_json:
                print_json({"file": file, **answer.to_json()})
            else:
                best = [f"{label} ({probability:.0%})" for label, probability in answer.ranking[:3]]
                rows.append([file, best[0] if best else answer.reason, ", ".join(best[1:])])
        print_table(["file", "answer", "runners-up"], rows)


def train(
    out: options.Out,
    omniglot: Omniglot = None,
    homus: Homus = None,
    steps: options.Steps = 20_000,
    minutes: options.Minutes = None,
    seed: options.Seed = 0,
    device: options.Device = None,
) -> None:
    """Train the DGPMN on Omniglot's background set, HOMUS's writers 1-60, or both."""
    from staffroom.core.notes.datasets import HOMUS_WRITERS, load_homus, load_omniglot
    from staffroom.core.notes.training import train_dgpmn
    from staffroom.core.training.loop import Run

    options.require_any(omniglot=omniglot, homus=homus)
    run = Run(out, steps, minutes, seed, device)
    sets = [load_omniglot(omniglot, "background")] if omniglot else []
    sets += [load_homus(homus, HOMUS_WRITERS["train"])] if homus else []
    train_dgpmn(sets, run)


def evaluate(
    omniglot: Omniglot = None,
    homus: Homus = None,
    split: Annotated[Literal["test", "validation"], typer.Option(help="HOMUS's writers 71 up, or 61-70.")] = "test",
    ways: Annotated[int, typer.Option(min=2, help="Classes in an episode.")] = 20,
    shots: Annotated[int, typer.Option(min=1, help="Examples of each class.")] = 1,
    episodes: Annotated[int, typer.Option(min=1)] = 2000,
    seed: options.Seed = 0,
    model: options.Model = None,
    as_json: options.Json = False,
) -> None:
    """Few-shot accuracy on Omniglot's evaluation alphabets or on HOMUS's held-out writers."""
    from staffroom.core.notes.datasets import HOMUS_WRITERS, load_homus, load_omniglot
    from staffroom.core.notes.evaluation import evaluate_episodes
    from staffroom.core.notes.lesson import SHIPPED_WEIGHTS, Recogniser

    options.require_any(omniglot=omniglot, homus=homus)
    recogniser = Recogniser(model or SHIPPED_WEIGHTS)
    sets = {"omniglot": load_omniglot(omniglot, "evaluation")} if omniglot else {}
    sets |= {"homus": load_homus(homus, HOMUS_WRITERS[split])} if homus else {}
    for name, drawings in sets.items():
        figures = evaluate_episodes(recogniser, drawings, ways, shots, episodes, seed)
        print_figures({"data": name, "model": recogniser.name, "ways": ways, "shots": shots, **figures}, as_json)
