"""`staffroom train notes` and `staffroom evaluate notes`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from staffroom.cli import options
from staffroom.cli.output import print_figures, print_rows
from staffroom.core.notes.evaluation.choices import NotesExperiment, NotesSetup

Omniglot = Annotated[Path | None, options.data_folder("Omniglot: holds images_background and images_evaluation.")]
Homus = Annotated[Path | None, options.data_folder("HOMUS: stroke files in a folder per writer.")]
Classes = Annotated[Path | None, options.data_folder("A folder of class folders, with images or stroke files.")]
Photos = Annotated[bool, typer.Option(help="Take the pictures of --classes whole and in colour, as in miniImageNet.")]
BackboneName = Annotated[Literal["residual", "compact", "paper"], typer.Option(help="The CNN.")]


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
    backbone: BackboneName = "residual",
    flows: Annotated[int, typer.Option(min=0, help="Planar flows in each variational distribution.")] = 4,
    start_from: Annotated[Path | None, typer.Option(dir_okay=False, help="A model whose CNN trains on.")] = None,
    steps: options.Steps = 8_000,
    minutes: options.Minutes = None,
    seed: options.Seed = 0,
    device: options.Device = None,
) -> None:
    """Train the DGPMN on Omniglot's background set, HOMUS's writers 1-60, your own classes, or several of them."""
    from staffroom.core.notes.models.dgpmn import Design
    from staffroom.core.notes.training.dgpmn_training import Recipe, train_dgpmn
    from staffroom.core.notes.training.mix import load_mix
    from staffroom.core.notes.training.siamese_training import train_siamese
    from staffroom.core.training.loop import Run

    options.require_any(omniglot=omniglot, homus=homus, classes=classes)
    if photos and (omniglot or homus or generated):
        raise typer.BadParameter("photographs cannot be mixed with drawings")
    run = Run(out, steps, minutes, seed, device).begin()
    design = Design.for_photos(backbone, flows) if photos else Design(backbone, flows=flows)
    mix = load_mix(omniglot, homus, classes, photos=photos, generated=generated)
    if method == "siamese":
        train_siamese(mix.sets, design, run)
    else:
        train_dgpmn(mix.sets, Recipe(design, end_to_end=method == "episodic", start=start_from), run, mix.written)


def evaluate(
    experiment: Annotated[
        NotesExperiment, typer.Option(help="docs/figures.md describes each.")
    ] = NotesExperiment.EPISODES,
    omniglot: Omniglot = None,
    homus: Homus = None,
    classes: Classes = None,
    split: Annotated[Literal["test", "validation"], typer.Option(help="HOMUS's writers 71 up, or 61-70.")] = "test",
    ways: Annotated[int, typer.Option(min=2, help="Classes in an episode.")] = 20,
    shots: Annotated[int, typer.Option(min=1, help="Examples of each class.")] = 1,
    episodes: Annotated[int, typer.Option(min=1)] = 2000,
    steps: Annotated[int, typer.Option(min=8, help="Of each training for the curves.")] = 1200,
    backbone: BackboneName = "residual",
    heads: Annotated[Path | None, typer.Option(dir_okay=False, help="For pitch: a CSV of file and y.")] = None,
    figure: Annotated[Path | None, typer.Option(dir_okay=False, help="Where curves and latent draw, as HTML.")] = None,
    seed: options.Seed = 0,
    model: options.Model = None,
    siamese: Annotated[Path | None, typer.Option(help="A Siamese model to use instead of the shipped one.")] = None,
    device: options.Device = None,
    as_json: options.Json = False,
) -> None:
    """Measure on Omniglot's evaluation alphabets, HOMUS's held-out writers, or classes that the model never saw."""
    from staffroom.core.notes.evaluation.experiments import run_experiment
    from staffroom.core.notes.models.recogniser import SHIPPED_WEIGHTS, Recogniser

    options.require_any(omniglot=omniglot, homus=homus, classes=classes)
    setup = NotesSetup(
        omniglot=omniglot,
        homus=homus,
        classes=classes,
        split=split,
        heads=heads,
        siamese=siamese,
        ways=ways,
        shots=shots,
        episodes=episodes,
        seed=seed,
        steps=steps,
        backbone=backbone,
        device=device,
    )
    for name in experiment.needs:
        options.require_any(**{name: getattr(setup, name)})
    for result in run_experiment(experiment, Recogniser(model or SHIPPED_WEIGHTS, device), setup):
        if result.chart:
            result.chart.write_html(figure or f"{result.chart_name}.html")
        if isinstance(result.figures, list):
            print_rows(result.figures, as_json)
        else:
            print_figures(result.figures, as_json)
