"""Retraining on a workspace's verified boxes, and switching to the new model only if it is better."""

import tempfile
import time
from collections import Counter
from pathlib import Path

from staffroom.core.accidentals.evaluation import f1, tally
from staffroom.core.accidentals.finder.finder import Finder
from staffroom.core.accidentals.training.retraining import retrain
from staffroom.core.annotation.labels import PROPOSED
from staffroom.core.errors import StaffroomError
from staffroom.core.music.vocabulary import HEAD_KIND
from staffroom.core.text import counted
from staffroom.core.training.loop import Run
from staffroom.core.workspace.finders.training_set import VerifiedPage, labelled_pages, plan
from staffroom.core.workspace.job import KEPT, SWITCHED, UNDECIDED, Job, JobState, Reporter
from staffroom.core.workspace.review.overview import PageProgress
from staffroom.core.workspace.workspace import Workspace

_PAGES_PER_MINUTE = 25
"""How many verified pages a retraining takes in for each of its minutes. A judgement, not a measurement."""
_LEAST_PAGES = 10
"""How many it takes in however short it is. A judgement too."""


def retrain_workspace(workspace: Workspace, minutes: float, seed: int = 0, device: str | None = None) -> JobState:
    """Retrain the current finder on the verified boxes for about so many minutes, and return how that ended.

    The new model is kept in any case. It becomes current only if it makes fewer errors on pages that neither has learnt
    from. To do this in the background, call `Job(workspace.folder).start(RETRAIN_COMMAND, minutes)`.
    """
    job = Job(workspace.folder)
    with job.running() as report, tempfile.TemporaryDirectory() as folder:
        started, chosen, parent = time.monotonic(), plan(workspace), workspace.models.current()
        if not chosen.training:
            raise StaffroomError("No box has been verified yet, so there is nothing to learn from.")
        old, pages = workspace.models.finder(), chosen.training[: max(_LEAST_PAGES, round(_PAGES_PER_MINUTE * minutes))]
        verified = []
        for page in labelled_pages(workspace, pages):
            verified.append(page)
            report.stage("Reading the verified pages", len(verified) / len(pages))
        report.stage("Engraving exercises, so that it keeps reading print", 0)
        left = max(minutes / 2, minutes - (time.monotonic() - started) / 60)
        run = Run(Path(folder, "model.safetensors"), 10**9, left, seed, device, report.step)
        retrain(old, verified, run)
        figures = _compare(workspace, chosen.held_out, {"old": old, "new": Finder(run.out, device)}, report)
        trained_on = sorted({*parent.trained_on, *(each.page.id for each in pages)})
        boxes = sum(len(page.symbols) for page in verified)
        model = workspace.models.add(run.out, parent=parent.name, trained_on=trained_on, boxes=boxes, figures=figures)
        verdict, message = _judge(figures)
        # Someone may have chosen another model meanwhile, which the new one was not compared with.
        if verdict == SWITCHED and workspace.models.current().name != parent.name:
            verdict = UNDECIDED
            message = "The new model beats the one that it started from, but another is current now."
        if verdict == SWITCHED:
            workspace.models.use(model.name)
        report.finish(verdict, message, model.name)
    return job.state()


def _compare(
    workspace: Workspace, pages: list[PageProgress], finders: dict[str, Finder], report: Reporter
) -> dict[str, float]:
    """Each finder's errors and its F1 for accidentals on these pages. Empty if there are no pages."""
    if not pages:
        return {}
    totals = {name: Counter[str]() for name in finders}
    for done, progress in enumerate(pages):
        report.stage("Comparing the old model with the new", done / len(pages))
        truth = VerifiedPage.load(workspace, progress)
        # Unchecked note heads are no truth, but the links need them.
        heads = [
            label.symbol for label in truth.review.labels if label.state == PROPOSED and label.symbol.is_head
        ]
        for name, finder in finders.items():
            counts = tally(finder.detect(truth.page).symbols, [*truth.symbols, *heads])
            head_errors = counts["note_head errors"] if HEAD_KIND in truth.review.complete else 0
            counts["errors"] = counts["accidental errors"] + head_errors
            totals[name].update(counts)
    figures: dict[str, float] = {"pages": len(pages)}
    for name, total in totals.items():
        figures[f"{name}_errors"] = total["errors"] + total["broken links"]
        figures[f"{name}_f1"] = f1(total, "accidental")
    return figures


def _judge(figures: dict[str, float]) -> tuple[str, str]:
    """The job's last status and its message, given the figures of `_compare`."""
    if not figures:
        return UNDECIDED, (
            "There are too few complete pages to tell whether the new model is better, so the current one stays until "
            "you choose. With four complete pages, some are kept out of training to compare on."
        )
    old, new = int(figures["old_errors"]), int(figures["new_errors"])
    pages, errors = counted(int(figures["pages"]), "page"), counted(new, "error")
    result = f"On {pages} that neither trained on, the new model makes {errors} and the old one {old}."
    if new == old:
        return UNDECIDED, f"{result} These pages cannot tell the two apart, so the current one stays until you choose."
    return (SWITCHED, f"{result} The new one is now current.") if new < old else (KEPT, f"{result} The old one stays.")
