"""Measuring encoders on hands that they never saw, by training one for each fold."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from staffroom.core.scores.datasets.muscima import MuscimaPage
from staffroom.core.training.loop import Run
from staffroom.core.writers.archive import WRITER_FOLDS, ArchiveFile
from staffroom.core.writers.encoder.model import SHIPPED_WEIGHTS, Encoder
from staffroom.core.writers.evaluation.archive_evaluation import evaluate_archive
from staffroom.core.writers.evaluation.identification import evaluate_folds
from staffroom.core.writers.training.encoder_training import train_encoder

_DEFAULT_FOLD_MODELS = Path("writer-folds")


def fold_encoders(
    folder: Path,
    muscima_pages: Sequence[MuscimaPage],
    sources: Sequence[ArchiveFile],
    run_to: Callable[[Path], Run],
    device: str | None = None,
) -> list[Encoder]:
    """An encoder for each fold, from the `folder`'s `fold-0.safetensors` to `fold-2.safetensors`.

    A missing one is first trained without its fold's hands, in the run that `run_to` gives for its file.
    """
    files = [folder / f"fold-{fold}.safetensors" for fold in range(WRITER_FOLDS)]
    for fold, file in enumerate(files):
        if not file.exists():
            train_encoder(muscima_pages, sources, run_to(file), hold_out=fold)
    return [Encoder(file, device) for file in files]


def evaluate_encoders(
    muscima_pages: Sequence[MuscimaPage],
    sources: Sequence[ArchiveFile],
    run_to: Callable[[Path], Run],
    *,
    fold_models: Path | None = None,
    model: Path | None = None,
    scans: Path | None = None,
    without: str | None = None,
    device: str | None = None,
) -> Iterator[dict[str, float | str]]:
    """The tables of `evaluate writers`: first for an archive's `sources`, then for CVC-MUSCIMA's pages.

    With `fold_models`, both are measured by the `fold_encoders` in that folder. Otherwise the archive is measured by
    `model` or the shipped encoder, and CVC-MUSCIMA by fold encoders in `writer-folds` that know no archive.
    `scans` is as for `evaluate_folds`, and `without` as for `evaluate_archive`.
    """
    folds = fold_encoders(fold_models, muscima_pages, sources, run_to, device) if fold_models else []
    if sources:
        encoders = folds or [Encoder(model or SHIPPED_WEIGHTS, device)]
        names = " ".join(encoder.name for encoder in encoders)
        for title, figures in evaluate_archive(encoders, sources, without):
            yield {"data": title, "model": names, **figures}
    if muscima_pages:
        folds = folds or fold_encoders(_DEFAULT_FOLD_MODELS, muscima_pages, [], run_to, device)
        yield {"data": "cvc-muscima", **evaluate_folds(folds, muscima_pages, scans)}
