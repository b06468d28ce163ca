"""Training and measuring the two methods of telling writers apart."""

import tempfile
from pathlib import Path
from typing import Annotated

import typer

from staffroom.cli import options
from staffroom.cli.output import print_figures

MethodSteps = Annotated[int | None, typer.Option(min=1, help="Training steps. By default 9000, or 6000 for Hattori's.")]
HandFolders = Annotated[
    list[Path] | None, options.data_folder("One more hand: a folder with a subfolder per manuscript.")
]
Related = Annotated[
    list[str] | None, typer.Option(help="A pattern, such as 'molter*', for the names of hands that may be one person.")
]

_STEPS = {"default": 9000, "hattori": 6000}
"""Each method's steps unless `--steps` is given. The figures in docs/figures.md were made with these."""


def train(
    out: options.Out,
    method: options.Method = "default",
    cvc_muscima: options.CvcMuscima = None,
    muscima: options.Muscima = None,
    folders: options.Folders = None,
    hand: HandFolders = None,
    related: Related = None,
    hold_out: Annotated[int | None, typer.Option(min=0, max=2, help="Leave out the writers of this fold.")] = None,
    start_from: Annotated[
        Path | None,
        typer.Option(exists=True, dir_okay=False, help="Keep this encoder's network, and fit only what follows it."),
    ] = None,
    steps: MethodSteps = None,
    minutes: options.Minutes = None,
    seed: options.Seed = 0,
    device: options.Device = None,
) -> None:
    """Train the encoder on CVC-MUSCIMA, MUSCIMA++'s labels and any --folders, or Hattori's network on either."""
    from staffroom.core.scores.datasets.muscima import find_muscima_pages, with_labels
    from staffroom.core.training.loop import Run
    from staffroom.core.writers.archive import find_sources
    from staffroom.core.writers.hattori.hattori_training import train_hattori, training_patches
    from staffroom.core.writers.training.encoder_training import train_encoder

    run = Run(out, steps or _STEPS[method], minutes, seed, device).begin()
    if method == "hattori":
        options.require_any(cvc_muscima=cvc_muscima, folders=folders)
        train_hattori(training_patches(folders, find_muscima_pages(cvc_muscima) if cvc_muscima else []), run)
    elif cvc_muscima:
        sources = find_sources(folders, hand or (), related or ())
        train_encoder(
            with_labels(find_muscima_pages(cvc_muscima), muscima or cvc_muscima), sources, run, hold_out, start_from
        )
    else:
        raise typer.BadParameter("the encoder needs --cvc-muscima and --muscima; your own hands need only enrolling")


def evaluate(
    method: options.Method = "default",
    cvc_muscima: options.CvcMuscima = None,
    muscima: options.Muscima = None,
    scans: Annotated[Path | None, options.data_folder("Other scans of CVC-MUSCIMA's pages, as w-NN/pNNN.")] = None,
    fold_models: Annotated[
        Path | None,
        typer.Option(file_okay=False, help="Holds fold-0.safetensors to fold-2. A missing one is trained first."),
    ] = None,
    folders: options.Folders = None,
    hand: HandFolders = None,
    related: Related = None,
    without: Annotated[str | None, typer.Option(help="Give the folders' figures also without this hand.")] = None,
    model: options.Model = None,
    out: Annotated[
        Path | None, typer.Option(dir_okay=False, help="Keep Hattori's network, and its loss curves as HTML.")
    ] = None,
    steps: MethodSteps = None,
    minutes: options.Minutes = None,
    seed: options.Seed = 0,
    device: options.Device = None,
    as_json: options.Json = False,
) -> None:
    """Measure an encoder on --folders of hand/manuscript/page, or by folds on those and CVC-MUSCIMA; or Hattori's."""
    from staffroom.core.scores.datasets.muscima import find_muscima_pages, with_labels
    from staffroom.core.training.loop import Run
    from staffroom.core.writers.archive import find_sources
    from staffroom.core.writers.evaluation.folds import evaluate_encoders
    from staffroom.core.writers.hattori.experiment import run_experiment

    def run_to(file: Path) -> Run:
        return Run(file, steps or _STEPS[method], minutes, seed, device).begin()

    if method == "hattori":
        if not cvc_muscima:
            raise typer.BadParameter("Hattori's experiment needs --cvc-muscima")
        with tempfile.TemporaryDirectory() as folder:
            figures = run_experiment(
                find_muscima_pages(cvc_muscima), run_to(out or Path(folder, "hattori.safetensors"))
            )
        print_figures({"data": "cvc-muscima", "method": method, **figures}, as_json)
        return
    options.require_any(cvc_muscima=cvc_muscima, folders=folders, hand=hand[0] if hand else None)
    sources = find_sources(folders, hand or (), related or ())
    muscima_pages = with_labels(find_muscima_pages(cvc_muscima), muscima or cvc_muscima) if cvc_muscima else []
    tables = evaluate_encoders(
        muscima_pages,
        sources,
        run_to,
        fold_models=fold_models,
        model=model,
        scans=scans,
        without=without,
        device=device,
    )
    for table in tables:
        print_figures(table, as_json)
