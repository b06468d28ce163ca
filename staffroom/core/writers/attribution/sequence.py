"""Where the hand changes on a page. A hidden Markov chain over the staves proposes stretches, and each is judged."""

from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from staffroom.core.writers.attribution.panel import Panel
from staffroom.core.writers.encoder.calibration import LEAST_STRANGERS, strangers
from staffroom.core.writers.encoder.descriptors import Vectors
from staffroom.core.writers.encoder.patches import Patches
from staffroom.core.writers.verdict import Stretch, Verdict

# These were chosen on the archive manuscripts of docs/figures.md, with all three folds in view.
_CHANGE_ON_A_PAGE, _CHANGE_AT_THE_GUTTER = 0.02, 0.2
"""The chance, beforehand, that the hand changes from one staff to the next."""
_A_FULL_VOICE = 150.0
"""A staff with fewer cells of writing than this counts for less in proportion."""
_LEAST_FOR_A_STRANGER = 80.0
"""The cells of writing that a part needs before it is put down to a hand that is not enrolled."""
_SURE = 0.9
"""The confidence at which a part of a page is taken to be surely in a hand."""


def find_stretches(panel: Panel, patches: Patches, whole: Verdict) -> tuple[Stretch, ...]:
    """The stretches of a page in reading order, or nothing if it is in one hand as far as can be told.

    `whole` is the panel's verdict on all the patches. A page has several hands if one is sure in a part of it, and
    another part is unlike that part and not in that hand.
    """
    staves, staff_of = np.unique(patches.staves, return_inverse=True)
    column_of = {rank.writer: column for column, rank in enumerate(whole.ranking)}
    contributions = whole.contributions[:, [column_of[name] for name in panel.names]]
    path = _likeliest_path(panel, patches, contributions, staff_of)
    if len(states := np.unique(path).tolist()) < 2:
        return ()
    parts = {state: patches.select(path[staff_of] == state) for state in states}
    verdicts = {state: panel.judge(part) for state, part in parts.items()}
    sure = [state for state in states if verdicts[state].writer and (verdicts[state].confidence or 0) >= _SURE]
    if not sure:
        return ()
    main = max(sure, key=lambda state: parts[state].amount)

    def is_another_hand(state: int) -> bool:
        part, verdict = parts[state], verdicts[state]
        if verdict.writer == verdicts[main].writer or not verdict.ranking:
            return False
        for_main = panel.log_ratios(part)[panel.names.index(str(verdicts[main].writer))]
        if state in sure:
            # Unless the main hand would be named here too, as when one hand is enrolled under two names.
            return bool(for_main < np.log(LEAST_STRANGERS))
        for_one_hand = panel.calibration.log_ratios(part.probe @ parts[main].descriptor, part.amount)
        return bool(for_main < 0 and for_one_hand < 0 and part.amount >= _LEAST_FOR_A_STRANGER)

    writers = {state: verdicts[state if is_another_hand(state) else main].writer for state in states}
    runs = groupby(zip(staves.tolist(), path.tolist(), strict=True), lambda each: writers[each[1]])
    stretches = tuple(Stretch(writer, tuple(staff + 1 for staff, _ in run)) for writer, run in runs)
    return stretches if len(stretches) > 1 else ()


def _likeliest_path(
    panel: Panel, patches: Patches, contributions: Vectors, staff_of: NDArray[np.int64]
) -> NDArray[np.int64]:
    """The likeliest hand of each staff, by Viterbi's algorithm, as indices into the panel's names.

    The index after the last hand stands for a stranger. `contributions` are `(n_patches, n_hands)`, and `staff_of`
    gives each patch's staff among the written ones.
    """
    members = staff_of == np.arange(staff_of.max() + 1)[:, None]
    amounts = members @ patches.amounts.sum(1)
    # What the page would score if all of it were like this staff.
    scores = members @ contributions * (patches.amount / amounts)[:, None]
    evidence = panel.calibration.likeness(scores, patches.amount) * np.minimum(1, amounts / _A_FULL_VOICE)[:, None]
    halves = patches.halves[members.argmax(1)]
    chances = np.where(np.diff(halves, prepend=halves[0]), _CHANGE_AT_THE_GUTTER, _CHANGE_ON_A_PAGE)
    counts = np.array([*[1] * len(panel.names), strangers(len(panel.names))])
    totals = priors = np.log(counts / counts.sum())
    origins = []
    for ratios, chance in zip(evidence, chances, strict=True):
        stayed, changed = totals + np.log1p(-chance), totals.max() + np.log(chance) + priors
        origins.append(np.where(stayed >= changed, np.arange(len(priors)), totals.argmax()))
        totals = np.maximum(stayed, changed) + np.append(ratios, 0)
    path = [int(totals.argmax())]
    for origin in reversed(origins):
        path.append(int(origin[path[-1]]))
    # The path was traced backwards, and its last step lies before the first staff.
    return np.array(path[:-1][::-1])
