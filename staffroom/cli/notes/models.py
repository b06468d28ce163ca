"""`staffroom train notes` and `staffroom evaluate notes`."""

import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from staffroom.cli import options
from staffroom.cli.output import print_figures, print_rows

if TYPE_CHECKING:
    from staffroom.core.notes.models.dgpmn import Design
    from staffroom.core.notes.models.recogniser import Recogniser

Omniglot = Annotated[Path | None, options.data_folder("Omniglot: holds images_background and images_evaluation.")]
Homus = Annotated[Path | None, options.data_folder("HOMUS: stroke files in a folder per writer.")]
Classes = Annotated[Path | None, options.data_folder("A folder of class folders, with images or stroke files.")]
Photos = Annotated[bool, typer.Option(help="Take the pictures of --classes whole and in colour, as in miniImageNet.")]
Backbone = Annotated[Literal["residual", "compact", "paper"], typer.Option(help="The CNN.")]
Experiment = Literal[
    "episodes", "table", "alphabets", "refusal", "fine-tuning", "curves", "latent", "lines", "pitch", "strokes"
]

_GENERATED_HANDS = 600
_GENERATED_WRITERS = 100


def train(
    out: options.Out,
    omniglot: Omniglot = None,
    homus: Homus = None,
    classes: Classes = None,
    photos: Photos = False,
    generated: Annotated[bool, typer.Option(help="Add music symbols in generated hands.")] = False,
    method: Annotated[
        Literal["default", "episodic", "siamese"],
        typer.Option(help="episodic trains the DGPMN the paper's way, and siamese its baseline."),
    ] = "default",
    backbone: Backbone = "residual",
    flows: Annotated[int, typer.Option(min=0, help="Planar flows in each variational distribution.")] = 4,
    start_from: Annotated[Path | None, typer.Option(dir_okay=False, help="A model whose CNN trains on.")] = None,
    steps: options.Steps = 8_000,
    minutes: options.Minutes = None,
    seed: options.Seed = 0,
    device: options.Device = None,
) -> None:
    """Train the DGPMN on Omniglot's background set, HOMUS's writers 1-60, your own classes, or several of them."""
    from staffroom.core.notes.datasets import drawing_sets as datasets
    from staffroom.core.notes.models.baselines import train_siamese
    from staffroom.core.notes.training.dgpmn_training import Recipe, train_dgpmn
    from staffroom.core.training.loop import Run

    options.require_any(omniglot=omniglot, homus=homus, classes=classes)
    if photos and (omniglot or homus or generated):
        raise typer.BadParameter("photographs cannot be mixed with drawings")
    run, design = Run(out, steps, minutes, seed, device), _design(backbone, photos, flows)
    written = datasets.read_homus(homus, datasets.HOMUS_WRITERS["train"]) if homus else []
    sets = [datasets.load_omniglot(omniglot, "background")] if omniglot else []
    sets += [datasets.load_classes(classes, photos=photos)] if classes else []
    sets += [datasets.drawing_set(written)] if homus else []
    if generated:
        sets.append(datasets.drawing_set(datasets.generated_symbols(_GENERATED_HANDS), weight=0.4 if homus else 0.8))
        written += datasets.generated_symbols(_GENERATED_WRITERS) if homus else ()
    if method == "siamese":
        return train_siamese(sets, design, run)
    return train_dgpmn(sets, Recipe(design, method == "episodic", start_from), run, written)


def evaluate(
    experiment: Annotated[Experiment, typer.Option(help="docs/figures.md describes each.")] = "episodes",
    omniglot: Omniglot = None,
    homus: Homus = None,
    classes: Classes = None,
    split: Annotated[Literal["test", "validation"], typer.Option(help="HOMUS's writers 71 up, or 61-70.")] = "test",
    ways: Annotated[int, typer.Option(min=2, help="Classes in an episode.")] = 20,
    shots: Annotated[int, typer.Option(min=1, help="Examples of each class.")] = 1,
    episodes: Annotated[int, typer.Option(min=1)] = 2000,
    steps: Annotated[int, typer.Option(min=8, help="Of each training for the curves.")] = 1200,
    backbone: Backbone = "residual",
    heads: Annotated[Path | None, typer.Option(dir_okay=False, help="For pitch: a CSV of file and y.")] = None,
    figure: Annotated[Path | None, typer.Option(dir_okay=False, help="Where curves and latent draw, as HTML.")] = None,
    seed: options.Seed = 0,
    model: options.Model = None,
    siamese: Annotated[Path | None, typer.Option(help="A Siamese model to use instead of the shipped one.")] = None,
    device: options.Device = None,
    as_json: options.Json = False,
) -> None:
    """Measure on Omniglot's evaluation alphabets, HOMUS's held-out writers, or classes that the model never saw."""
    from staffroom.core.notes.datasets import drawing_sets as datasets
    from staffroom.core.notes.evaluation import few_shot as evaluation
    from staffroom.core.notes.evaluation import paper_figures as experiments
    from staffroom.core.notes.evaluation.contest import Contest
    from staffroom.core.notes.models import baselines
    from staffroom.core.notes.models.recogniser import SHIPPED_WEIGHTS, Recogniser
    from staffroom.core.training.loop import Run

    options.require_any(omniglot=omniglot, homus=homus, classes=classes)
    recogniser = Recogniser(model or SHIPPED_WEIGHTS, device)
    if experiment in ("lines", "pitch", "strokes"):
        options.require_any(homus=homus)
        return print_rows(list(_measure_reading(experiment, homus or Path(), split, heads, recogniser, seed)), as_json)
    photos = recogniser.network.design.channels == 3
    sets = {"omniglot": datasets.load_omniglot(omniglot, "evaluation")} if omniglot else {}
    sets |= {"homus": datasets.drawing_set(datasets.read_homus(homus, datasets.HOMUS_WRITERS[split]))} if homus else {}
    sets |= {"classes": datasets.load_classes(classes, photos=photos)} if classes else {}
    if experiment == "curves":
        options.require_any(omniglot=omniglot)
        trained_on = datasets.load_omniglot(omniglot or Path(), "background")
        with tempfile.TemporaryDirectory() as folder:
            run = Run(Path(folder, "dgpmn"), steps, seed=seed, device=device)
            rows, drawn = experiments.learning_curves(
                trained_on, sets["omniglot"], _design(backbone), run, ways, episodes
            )
        drawn.write_html(figure or "curves.html")
        return print_rows(rows, as_json)
    rivals: dict[str, baselines.Baseline] = {"pixels": baselines.Pixels()}
    rivals |= {"siamese": baselines.load_siamese(siamese or baselines.SHIPPED_SIAMESE)} if siamese or not photos else {}
    for name, drawings in sets.items():
        contest, named = Contest(recogniser, drawings, rivals), {"data": name, "model": recogniser.name}
        if experiment == "table":
            print_rows([named | row for row in evaluation.paper_table(contest, episodes, seed)], as_json)
            continue
        if experiment == "latent":
            row, drawn = experiments.latent_space(contest, seed)
            drawn.write_html(figure or f"latent-{name}.html")
        elif experiment in ("episodes", "alphabets"):
            row = evaluation.episodes_row(contest, ways, shots, episodes, seed, within_groups=experiment == "alphabets")
        else:
            measure = evaluation.refusal_row if experiment == "refusal" else evaluation.fine_tuning_row
            row = measure(contest, ways, shots, episodes, seed)
        print_figures(named | row, as_json)
    return None


def _measure_reading(
    experiment: str, homus: Path, split: str, heads: Path | None, recogniser: Recogniser, seed: int
) -> Iterator[dict[str, Any]]:
    from staffroom.core.notes.datasets.drawing_sets import HOMUS_WRITERS, read_homus
    from staffroom.core.notes.evaluation.reading_evaluation import lines_row, pitch_row, stroke_rows
    from staffroom.core.notes.melody.melody_reader import MelodyReader

    symbols = read_homus(homus, HOMUS_WRITERS[split])
    if experiment == "strokes":
        yield from stroke_rows(read_homus(homus, HOMUS_WRITERS["train"]), symbols)
    elif experiment == "lines":
        yield lines_row(MelodyReader(recogniser=recogniser), symbols, seed)
    else:
        options.require_any(heads=heads)
        yield pitch_row(MelodyReader(recogniser=recogniser), symbols, heads or Path())


def _design(backbone: str, photos: bool = False, flows: int = 4) -> Design:
    from staffroom.core.notes.models.dgpmn import Design

    return Design(backbone, channels=3, views=1, flows=flows) if photos else Design(backbone, flows=flows)
