"""What a retraining would learn, from which pages, and on which it would be judged."""

from dataclasses import dataclass

from staffroom.core.annotation.labels import ADDED, CORRECTED, REJECTED, VERIFIED
from staffroom.core.music.vocabulary import SHIPPED_CLASSES, Vocabulary
from staffroom.core.text import counted, listed
from staffroom.core.workspace.review.overview import PageProgress
from staffroom.core.workspace.workspace import Workspace

# How many complete pages are kept out of training, to compare two models on. All four are judgements.
_HELD_OUT_SHARE = 0.25
_MOST_HELD_OUT = 30
_LEAST_HELD_OUT = 2
_LEAST_HELD_OUT_BOXES = 40

_GOLDEN_RATIO = 0.618034
"""The fractions of its multiples spread evenly from 0 to 1, so they shuffle the pages' ids in a fixed way."""


@dataclass(frozen=True)
class RetrainingPlan:
    """Which pages a retraining would learn from, and on which it would compare the old model with the new."""

    training: list[PageProgress]
    """Pages that the current model has not learnt from come first, and of those the most corrected."""
    held_out: list[PageProgress]
    """Complete pages that neither model trains on. Empty where there are too few to tell the models apart."""
    classes: Vocabulary
    """The classes to train."""
    new_classes: tuple[str, ...] = ()
    """Those that the current model does not know. If there are any, only the workspace's own classes are trained."""
    waiting: tuple[str, ...] = ()
    """Own classes that have verified boxes, but on no complete page. Nothing shows what they do not look like."""

    def summary(self) -> str:
        """One or two sentences on what a retraining would do. They may hold the names of classes."""
        names = listed([f"'{name}'" for name in self.waiting])
        wait = f"To teach it {names}, mark a page with such boxes complete for that class, or import it as complete."
        wait *= bool(self.waiting)
        if not self.training:
            return wait or "No box has been verified yet, so there is nothing to learn from."
        pages = counted(len(self.training), "page")
        if self.new_classes:
            return f"It learns {counted(len(self.new_classes), 'new class')} from {pages}. {wait}".strip()
        test = f"compares old and new on {len(self.held_out)} others" if self.held_out else "asks before it switches"
        return f"It learns from {pages}, and {test}. {wait}".strip()


def plan(workspace: Workspace) -> RetrainingPlan:
    """Choose the classes to train, and divide their pages into those to train on and those to compare on."""
    active, pages = workspace.vocabulary.active, workspace.overview.progress()
    boxed = {(label, active[label].kind in page.complete) for page in pages for label in _verified_classes(page)}
    own = [sign for sign in active if sign.name not in SHIPPED_CLASSES.names]
    learnable = tuple(sign for sign in own if (sign.name, True) in boxed)
    waiting = tuple(sign.name for sign in own if (sign.name, False) in boxed and sign not in learnable)
    findable = {active.current_name(name) for name in workspace.models.finder().vocabulary.names}
    new = tuple(sign.name for sign in learnable if sign.name not in findable)
    shipped = tuple(sign for sign in active if sign.name in SHIPPED_CLASSES.names)
    classes = Vocabulary(learnable if new else shipped + learnable)
    useful = [page for page in pages if page.count(VERIFIED, classes.names)]
    known = set(workspace.models.current().trained_on)
    # The current model finds nothing of a new class, so a comparison would only waste its few pages.
    held_out = [] if new else _held_out(useful, known)
    training = [page for page in useful if page not in held_out]
    training.sort(key=lambda each: (each.page.id in known, -each.count({ADDED, CORRECTED, REJECTED})))
    if new:
        training.sort(key=lambda each: -sum(name in each.complete for name in new))
    return RetrainingPlan(training, held_out, classes, new, waiting)


def _verified_classes(page: PageProgress) -> list[str]:
    return [label for label, states in (page.counts or {}).items() if any(states.get(state) for state in VERIFIED)]


def _held_out(useful: list[PageProgress], known: set[int]) -> list[PageProgress]:
    complete = [each for each in useful if not each.complete.isdisjoint(each.vocabulary.main_kinds)]
    # Adding pages does not change this order, so the same ones stay out from run to run.
    unseen = sorted(
        (each for each in complete if each.page.id not in known), key=lambda each: each.page.id * _GOLDEN_RATIO % 1
    )
    held_out = unseen[: min(_MOST_HELD_OUT, max(_LEAST_HELD_OUT, round(_HELD_OUT_SHARE * len(complete))))]
    while len(held_out) < min(len(unseen), len(useful) // 2) and _boxes(held_out) < _LEAST_HELD_OUT_BOXES:
        held_out = unseen[: len(held_out) + 1]
    is_enough = _LEAST_HELD_OUT <= len(held_out) <= len(useful) / 2 and _boxes(held_out) >= _LEAST_HELD_OUT_BOXES
    return held_out if is_enough else []


def _boxes(pages: list[PageProgress]) -> int:
    return sum(each.count_main(VERIFIED) for each in pages)
