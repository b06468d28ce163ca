"""Hattori's network for a workspace's enrolled hands."""

import tempfile
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from staffroom.core.errors import StaffroomError
from staffroom.core.files import write_atomically
from staffroom.core.scores.page import Page
from staffroom.core.text import counted
from staffroom.core.training.loop import Run
from staffroom.core.workspace.job import DONE, Job, JobState
from staffroom.core.workspace.workspace import Workspace
from staffroom.core.writers.attribution import Attribution
from staffroom.core.writers.hattori import HattoriModel, page_patches
from staffroom.core.writers.hattori_training import train_hattori

JOB = "hattori"


def train_on_hands(workspace: Workspace, minutes: float, seed: int = 0, device: str | None = None) -> JobState:
    job = Job(workspace.folder, JOB)
    with job.running() as report, tempfile.TemporaryDirectory() as folder:
        hands = workspace.hands.pages()
        enrolled, pages = [(name, page) for name, own in hands.items() for page in own], []
        for done, (name, page) in enumerate(enrolled):
            report.stage("Removing staves and cutting patches", done / len(enrolled))
            pages.append((name, page_patches(workspace.library.read(page))[0]))
        run = Run(Path(folder, "hattori.safetensors"), 10**9, minutes, seed, device, report.step)
        train_hattori(pages, run, page_ids=enrolled_ids(workspace))
        write_atomically(_file(workspace), run.out.read_bytes())
        patches = counted(sum(len(patches) for _, patches in pages), "patch")
        report.finish(DONE, f"Hattori's network has learnt {counted(len(hands), 'hand')} from {patches}.")
    return job.state()


def identify(workspace: Workspace, page: Page, device: str | None = None) -> Attribution:
    """By the workspace's network, with what a reader must know about its training."""
    model = trained_model(workspace, device)
    attribution, gallery, notes = model.identify(page), workspace.hands.gallery(), []
    if attribution.ranking and gallery.references and (itself := gallery.hands_for(gallery.encoder.describe(page))[1]):
        notes.append(f"This page is enrolled as {itself}. If the network was trained on it, the answer proves nothing.")
    if model.pages != enrolled_ids(workspace):
        notes.append("The hands have changed since the network was trained.")
    return replace(attribution, notes=tuple(notes))


def enrolled_ids(workspace: Workspace) -> dict[str, list[int]]:
    return {name: [page.id for page in pages] for name, pages in workspace.hands.pages().items()}


def has_model(workspace: Workspace) -> bool:
    return _file(workspace).exists()


def trained_model(workspace: Workspace, device: str | None = None) -> HattoriModel:
    if not has_model(workspace):
        raise StaffroomError("Hattori's network has not been trained here. Train it with: staffroom writers hattori")
    return _load(_file(workspace), _file(workspace).stat().st_mtime_ns, device)


def _file(workspace: Workspace) -> Path:
    return workspace.folder / "models" / "hattori.safetensors"


@lru_cache(maxsize=1)
def _load(file: Path, _modified: int, device: str | None) -> HattoriModel:
    return HattoriModel(file, device)
