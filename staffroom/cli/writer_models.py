"""Training and measuring the two methods of telling writers apart."""

import tempfile
from pathlib import Path
from typing import Annotated

import typer

from staffroom.cli import options
from staffroom.cli.output import print_figures

Steps = Annotated[int | None, typer.Option(min=1, help="Training steps. By default 9000, or 6000 for Hattori's.")]

_STEPS = {"default": 9000, "hattori": 6000}


def train(
    out: options.Out,
    method: options.Method = "default",
    cvc_muscima: options.CvcMuscima = None,
    muscima: options.Muscima = None,
    folders: options.Folders = None,
    hold_out: Annotated[
        int | None, typer.Option(min=0, max=2, help="Leave out the writers whose number modulo 3 is this.")
    ] = None,
    steps: Steps = None,
    minutes: options.Minutes = None,
    seed: options.Seed = 0,
    device: options.Device = None,
) -> None:
    """Train the encoder on CVC-MUSCIMA with MUSCIMA++'s labels, or Hattori's network on that or on your --folders."""
    from staffroom.core.scores.material.muscima import find_sheets, with_labels
    from staffroom.core.training.loop import Run
    from staffroom.core.writers.evaluation import folder_pages
    from staffroom.core.writers.hattori import page_patches
    from staffroom.core.writers.hattori_training import sheet_patches, train_hattori
    from staffroom.core.writers.training import train_encoder

    run = Run(out, steps or _STEPS[method], minutes, seed, device)
    if method == "hattori":
        options.require_any(cvc_muscima=cvc_muscima, folders=folders)
        own = [(writer, page_patches(page)[0]) for writer, page in folder_pages(folders)] if folders else []
        train_hattori([*own, *map(sheet_patches, find_sheets(cvc_muscima) if cvc_muscima else [])], run)
    elif cvc_muscima and not folders:
        train_encoder(with_labels(find_sheets(cvc_muscima), muscima or cvc_muscima), run, hold_out)
    else:
        raise typer.BadParameter(
            "the encoder trains on --cvc-muscima and --muscima; your own hands need only enrolling"
        )


def evaluate(
    method: options.Method = "default",
    cvc_muscima: options.CvcMuscima = None,
    muscima: options.Muscima = None,
    scans: Annotated[Path | None, options.data_folder("Other scans of CVC-MUSCIMA's pages, as w-NN/pNNN.")] = None,
    fold_models: Annotated[
        Path, typer.Option(file_okay=False, help="Holds fold-0.safetensors to fold-2. A missing one is trained first.")
    ] = Path("writer-folds"),
    folders: options.Folders = None,
    model: options.Model = None,
    out: Annotated[
        Path | None, typer.Option(dir_okay=False, help="Keep Hattori's network, and its loss curves as HTML.")
    ] = None,
    steps: Steps = None,
    minutes: options.Minutes = None,
    seed: options.Seed = 0,
    device: options.Device = None,
    as_json: options.Json = False,
) -> None:
    """Each page against all others, on CVC-MUSCIMA in three folds or on your --folders; or Hattori's experiment."""
    from staffroom.core.scores.material.muscima import find_sheets, with_labels
    from staffroom.core.training.loop import Run
    from staffroom.core.writers.evaluation import evaluate_folders, evaluate_folds
    from staffroom.core.writers.hattori_training import run_experiment
    from staffroom.core.writers.model import SHIPPED_WEIGHTS, Encoder
    from staffroom.core.writers.training import FOLDS, train_encoder

    def run_to(file: Path) -> Run:
        return Run(file, steps or _STEPS[method], minutes, seed, device)

    if method == "hattori":
        if not cvc_muscima:
            raise typer.BadParameter("Hattori's experiment needs --cvc-muscima")
        with tempfile.TemporaryDirectory() as folder:
            figures = run_experiment(find_sheets(cvc_muscima), run_to(out or Path(folder, "hattori.safetensors")))
        return print_figures({"data": "cvc-muscima", "method": method, **figures}, as_json)
    options.require_any(cvc_muscima=cvc_muscima, folders=folders)
    if folders:
        encoder = Encoder(model or SHIPPED_WEIGHTS, device)
        print_figures({"data": "folders", "model": encoder.name, **evaluate_folders(encoder, folders)}, as_json)
    if cvc_muscima:
        sheets = with_labels(find_sheets(cvc_muscima), muscima or cvc_muscima)
        files = [fold_models / f"fold-{fold}.safetensors" for fold in range(FOLDS)]
        for fold, file in enumerate(files):
            if not file.exists():
                train_encoder(sheets, run_to(file), fold)
        figures = evaluate_folds([Encoder(file, device) for file in files], sheets, scans)
        print_figures({"data": "cvc-muscima", **figures}, as_json)
    return None
