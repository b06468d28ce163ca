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
from staffroom.core.music.vocabulary import HEAD_KIND, Vocabulary
from staffroom.core.text import counted
from staffroom.core.training.loop import Run
from staffroom.core.workspace.finders.planning import plan
from staffroom.core.workspace.finders.training_set import VerifiedPage, labelled_pages
from staffroom.core.workspace.job import KEPT, SWITCHED, UNDECIDED, Job, JobState, Reporter
from staffroom.core.workspace.review.overview import PageProgress
from staffroom.core.workspace.workspace import Workspace

_PAGES_PER_MINUTE = 25
"""How many verified pages a retraining takes in for each of its minutes. A judgement, not a measurement."""
_LEAST_PAGES = 10
"""How many it takes in however short it is. A judgement too."""
_CHECKED_PAGES = 2
"""On how many of its own training pages a model with new classes is tried."""
_LEARNT_F1 = 0.5
"""Below this F1 on those pages, its boxes would be more work than help. A judgement."""


def retrain_workspace(workspace: Workspace, minutes: float, seed: int = 0, device: str | None = None) -> JobState:
    """Retrain the current finder on the verified boxes for about so many minutes, and return how that ended.

    The new model is kept in any case. It becomes current only if it makes fewer errors on pages that neither has learnt
    from, or if it has learnt classes that the old one lacks. To do this in the background, call
    `Job(workspace.folder).start(RETRAIN_COMMAND, minutes)`.
    """
    job = Job(workspace.folder)
    with job.running() as report, tempfile.TemporaryDirectory() as folder:
        started, chosen, parent = time.monotonic(), plan(workspace), workspace.models.current()
        if not chosen.training:
            raise StaffroomError(chosen.summary())
        old, pages = workspace.models.finder(), chosen.training[: max(_LEAST_PAGES, round(_PAGES_PER_MINUTE * minutes))]
        verified = []
        for page in labelled_pages(workspace, pages):
            verified.append(page)
            report.stage("Reading the verified pages", len(verified) / len(pages))
        report.stage("Preparing what to learn from", 0)
        left = max(minutes / 2, minutes - (time.monotonic() - started) / 60)
        run = Run(Path(folder, "model.safetensors"), 10**9, left, seed, device, report.step)
        retrain(old, verified, run, chosen.classes)
        finders = {"old": old, "new": Finder(run.out, device)}
        figures = _compare(workspace, chosen.held_out, finders, chosen.classes, report)
        verdict, message = _judge(figures)
        if chosen.new_classes:
            on_its_own = _compare(workspace, pages[:_CHECKED_PAGES], finders, chosen.classes, report)
            verdict, message = _judge_new_classes(on_its_own, len(chosen.new_classes))
        trained_on = sorted({*parent.trained_on, *(each.page.id for each in pages)})
        boxes = sum(len(page.symbols) + len(page.signs) for page in verified)
        model = workspace.models.add(run.out, parent=parent.name, trained_on=trained_on, boxes=boxes, figures=figures)
        # Someone may have chosen another model meanwhile, which the new one was not compared with.
        if verdict == SWITCHED and workspace.models.current().name != parent.name:
            verdict = UNDECIDED
            message = "The new model beats the one that it started from, but another is current now."
        if verdict == SWITCHED:
            workspace.models.use(model.name)
        report.finish(verdict, message, model.name)
    return job.state()


def _compare(
    workspace: Workspace, pages: list[PageProgress], finders: dict[str, Finder], classes: Vocabulary, report: Reporter
) -> dict[str, float]:
    """Each finder's errors, and its F1 without note heads, where these pages are complete. Empty without pages."""
    if not pages:
        return {}
    totals = {name: Counter[str]() for name in finders}
    for done, progress in enumerate(pages):
        report.stage("Comparing the old model with the new", done / len(pages))
        truth = VerifiedPage.load(workspace, progress)
        # Unchecked note heads are no truth, but the links need them.
        heads = [label.symbol for label in truth.review.labels if label.state == PROPOSED and label.symbol.is_head]
        judged = {sign.name for sign in classes if sign.kind in {HEAD_KIND, *truth.review.complete}}
        true = [symbol for symbol in (*truth.symbols, *heads) if symbol.label in judged]
        for name, finder in finders.items():
            found = [symbol for symbol in finder.detect(truth.page, classes).symbols if symbol.label in judged]
            counts = tally(found, true)
            head_errors = counts["note_head errors"] if HEAD_KIND in truth.review.complete else 0
            counts["errors"] = counts["accidental errors"] + counts["sign errors"] + head_errors
            totals[name].update(counts)
    figures: dict[str, float] = {"pages": len(pages)}
    for name, total in totals.items():
        figures[f"{name}_errors"] = total["errors"] + total["broken links"]
        figures[f"{name}_f1"] = f1(total, "accidental", "sign")
    return figures


def _judge_new_classes(figures: dict[str, float], count: int) -> tuple[str, str]:
    """The job's last status and its message, given the figures of `_compare` on pages that were trained on."""
    result = (
        f"The new model was trained on {counted(count, 'new class')}. Its F1 is {figures['new_f1']:.2f} on "
        f"{counted(int(figures['pages']), 'page')} that it learnt from, and will be lower on others."
    )
    if figures["new_f1"] >= _LEARNT_F1 and figures["new_errors"] < figures["old_errors"]:
        return SWITCHED, f"{result} It is now current."
    return UNDECIDED, f"{result} That is too low to switch unasked. Give it more minutes or more complete pages."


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
