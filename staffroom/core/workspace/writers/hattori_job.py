"""Training Hattori's network on a workspace's enrolled hands, and identifying pages by it."""

import tempfile
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from staffroom.core.errors import StaffroomError, UnusableFileError
from staffroom.core.files import write_atomically
from staffroom.core.scores.page import Page
from staffroom.core.training.loop import Run
from staffroom.core.workspace.job import DONE, KEPT, UNDECIDED, Job, JobState
from staffroom.core.workspace.workspace import Workspace
from staffroom.core.writers.attribution.attribution import Attribution
from staffroom.core.writers.attribution.gallery import Gallery
from staffroom.core.writers.hattori.check import HattoriCheck
from staffroom.core.writers.hattori.hattori_model import HattoriModel
from staffroom.core.writers.hattori.hattori_training import train_hattori
from staffroom.core.writers.hattori.windows import WriterPatches, split_patches
from staffroom.core.writers.verdict import per_cent

JOB = "hattori"


def train_on_hands(
    workspace: Workspace, minutes: float, seed: int = 0, device: str | None = None, *, replace_better: bool = False
) -> JobState:
    """Train a network and check it. It takes the place of the present one only if that is no loss.

    With `replace_better` it need not score as well as the present one, but must still do better than guessing.
    """
    job = Job(workspace.folder, JOB)
    with job.running() as report, tempfile.TemporaryDirectory() as folder:
        hands = enrolled_ids(workspace.hands.gallery())
        stored = {page.id: page for page in workspace.library.all_pages()}
        enrolled, training, kept_back = [(name, stored[key]) for name, keys in hands.items() for key in keys], [], []
        for done, (name, page) in enumerate(enrolled):
            report.stage("Removing staves and cutting patches", done / len(enrolled))
            trained, checked = split_patches(workspace.library.read(page))
            training.append((name, trained))
            kept_back.append((name, checked))
        run = Run(Path(folder, "hattori.safetensors"), 10**9, minutes, seed, device, report.step)
        train_hattori(training, run, page_ids=hands, kept_back=kept_back)
        report.stage("Checking the network", 1)
        check = HattoriModel(run.out, device).check or HattoriCheck(0, 0, 0, 0)
        present = _usable_model(workspace, device)
        if present and (reason := reason_to_keep(present, check, kept_back, replace_better=replace_better)):
            report.finish(KEPT, f"{reason} This training's result was discarded: {check.summary()}")
        else:
            write_atomically(_file(workspace), run.out.read_bytes())
            advice = "" if check.has_learnt else " Train it for longer, or enrol more pages."
            report.finish(DONE if check.has_learnt else UNDECIDED, check.summary() + advice)
    return job.state()


def reason_to_keep(
    present: HattoriModel, new: HattoriCheck, kept_back: Sequence[WriterPatches], *, replace_better: bool = False
) -> str | None:
    """Why the present network should stay rather than a new one that was checked on `kept_back`, if it should."""
    if not new.has_learnt and (present.check is None or present.check.has_learnt):
        return "The earlier network stays."
    # One that names a hand which is gone has nothing to defend.
    if replace_better or not set(present.writers) <= {writer for writer, _ in kept_back}:
        return None
    rival = present.check_on(kept_back)
    if not rival.has_learnt or rival.accuracy <= new.accuracy:
        return None
    unfair = "" if present.check else ", though it may have been trained on them"
    return f"The earlier network stays: it names {per_cent(rival.accuracy)} of the same patches rightly{unfair}."


def identify(workspace: Workspace, page: Page, device: str | None = None) -> Attribution:
    """Say who wrote a page by the workspace's network, with what a reader must know about its training."""
    model, gallery = trained_model(workspace, device), workspace.hands.gallery()
    attribution = model.identify(page)
    notes = list(attribution.notes)
    if attribution.ranking and (copies := gallery.copies_of(gallery.encoder.describe(page))):
        itself = gallery.references[copies[0]].writer
        notes.append(f"This page is enrolled as {itself}. If the network was trained on it, the answer proves nothing.")
    if model.pages != enrolled_ids(gallery):
        notes.append("The hands have changed since the network was trained.")
    # Every enrolled hand is listed, in the gallery's order, which gives it the colour that it has elsewhere.
    known: dict[str, list[str]] = {reference.writer: [] for reference in gallery.references}
    for reference in gallery.references:
        if reference.key in model.pages.get(reference.writer, ()):
            known[reference.writer].append(reference.title)
    return replace(attribution, notes=tuple(notes), known=known)


def enrolled_ids(gallery: Gallery) -> dict[str, list[int]]:
    """The ids of each hand's readable pages."""
    hands: dict[str, list[int]] = {}
    for reference in gallery.references:
        if reference.key:
            hands.setdefault(reference.writer, []).append(reference.key)
    return hands


def has_model(workspace: Workspace) -> bool:
    """Whether a network has been trained in this workspace."""
    return _file(workspace).exists()


def trained_model(workspace: Workspace, device: str | None = None) -> HattoriModel:
    """The workspace's network. It is an error if there is none."""
    if not has_model(workspace):
        raise StaffroomError("Hattori's network has not been trained here. Train it with: staffroom writers hattori")
    return _load(_file(workspace), _file(workspace).stat().st_mtime_ns, device)


def _usable_model(workspace: Workspace, device: str | None) -> HattoriModel | None:
    """The workspace's network, or None if it is missing or damaged. Training again mends a damaged one."""
    try:
        return trained_model(workspace, device) if has_model(workspace) else None
    except UnusableFileError:
        return None


def _file(workspace: Workspace) -> Path:
    return workspace.folder / "models" / "hattori.safetensors"


@lru_cache(maxsize=1)
def _load(file: Path, _modified: int, device: str | None) -> HattoriModel:
    """The time of the file's last change is part of the key, so that a new network is noticed."""
    return HattoriModel(file, device)
