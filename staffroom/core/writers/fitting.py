"""What follows the network's training: the whitening, and the calibration of similarities."""

from collections.abc import Iterator, Sequence

import cv2
import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression

from staffroom.core.errors import StaffroomError
from staffroom.core.scores.images import Grey
from staffroom.core.scores.ink import rescale
from staffroom.core.scores.material.corpus import engraved_exercises
from staffroom.core.scores.material.labelled import STAFF_SPACE, LabelledPage
from staffroom.core.scores.page import Page
from staffroom.core.writers.confidence import Calibration, trial_features
from staffroom.core.writers.encoder import EncoderNetwork
from staffroom.core.writers.patches import Patches, read_patches
from staffroom.core.writers.whitening import Whitening, fit_whitening

_RESCANS = 2
_PRINTED_PAGES = 30
_PARTS = 4
_MOST_REFERENCES = 3
_UNFITTED = Calibration(0, 0, 0, evening=0.5)


def fit_back_end(
    network: EncoderNetwork,
    pages: Sequence[Sequence[LabelledPage]],
    hands: NDArray[np.int64],
    random: np.random.Generator,
) -> tuple[Whitening, Calibration]:
    """`pages` has each sheet with its staves and, if there is one, without."""
    scans = [
        (sheet, copy, patches)
        for sheet, versions in enumerate(pages)
        for copy, scan in enumerate(_scans(versions, random))
        if (patches := read_patches(network, scan))
    ]
    owners = hands[[sheet for sheet, _, _ in scans]]
    if len(set(owners)) < 2:
        raise StaffroomError("Fewer than two writers have a page on which notes were found.")
    engraved = (next(own) for own in engraved_exercises(min(_PRINTED_PAGES, len(pages)), random))
    printed = [patches for page in engraved if (patches := read_patches(network, _rescanned(page.ink, None, random)))]

    def whitening_without(left_out: NDArray[np.int64]) -> Whitening:
        kept = ~np.isin(owners, left_out)
        return fit_whitening([scan[2] for scan, keep in zip(scans, kept, strict=True) if keep], owners[kept], printed)

    # A whitening flatters the writers that it was fitted on, so each is tried with one that never saw them.
    parts = np.array_split(random.permutation(np.unique(owners)), min(_PARTS, len(set(owners))))
    trials = [trial for part in parts for trial in _trials(scans, owners, whitening_without(part), part)]
    return whitening_without(np.zeros(0, np.int64)), _calibrate(*map(np.concatenate, zip(*trials, strict=True)))


def _trials(
    scans: Sequence[tuple[int, int, Patches]],
    owners: NDArray[np.int64],
    whitening: Whitening,
    queried: NDArray[np.int64],
) -> Iterator[tuple[NDArray[np.float64], NDArray[np.bool_], NDArray[np.float64]]]:
    """Rescanned pages, whole and staff by staff, against each hand's other pages: features, truth and weight."""
    clean = [index for index, (_, copy, _) in enumerate(scans) if copy == 0]
    descriptors = np.array([whitening.apply(scans[index][2]).descriptor for index in clean])
    sheets, writers = np.array([scans[index][0] for index in clean]), np.unique(owners[clean])
    for (sheet, copy, raw), owner in zip(scans, owners, strict=True):
        if copy and owner in queried:
            members = (owners[clean] == writers[:, None]) & (sheets != sheet)
            members &= members.cumsum(1) <= _MOST_REFERENCES
            known = members.any(1)
            hands = _UNFITTED.directions(members[known].astype(np.float32) @ descriptors, members[known].sum(1))
            staves = (page := whitening.apply(raw)).by_staff()
            for query, weight in [(page, 1.0), *((staff, 1 / len(staves)) for staff in staves)]:
                features = trial_features(hands @ query.probe, query.amount)
                yield features, writers[known] == owner, np.full(len(features), weight)


def _calibrate(features: NDArray[np.float64], same: NDArray[np.bool_], weights: NDArray[np.float64]) -> Calibration:
    if len(set(same)) < 2:
        raise StaffroomError("Training needs a writer with two pages.")
    fit = LogisticRegression(C=100, max_iter=1000).fit(features[:, :-1], same, weights)
    # The fit gives odds in this mixture of trials. Without their prior odds, they are a likelihood ratio.
    prior = np.log(weights[same].sum() / weights[~same].sum())
    similarity, amount, constant = (round(float(weight), 3) for weight in (*fit.coef_[0], fit.intercept_[0] - prior))
    return _UNFITTED._replace(similarity=similarity, amount=amount, constant=constant)


def _scans(versions: Sequence[LabelledPage], random: np.random.Generator) -> Iterator[Page]:
    """The page as it is, then as other papers, pens and scanners would have left it."""
    yield Page(255 - versions[0].ink)
    whole, writing = (rescale(page.ink, STAFF_SPACE / page.staff_space) for page in (versions[0], versions[-1]))
    for _ in range(_RESCANS):
        yield _rescanned(writing, np.asarray(cv2.subtract(whole, writing), np.uint8), random)


def _rescanned(writing: Grey, lines: Grey | None, random: np.random.Generator) -> Page:
    def blurred(ink: Grey) -> NDArray[np.float32]:
        return np.asarray(cv2.GaussianBlur(ink.astype(np.float32) / 255, (0, 0), random.uniform(0.4, 1.1)), np.float32)

    soft = blurred(writing)
    fading = cv2.resize(
        random.uniform(0.7, 1.1, [1 + side // 12 for side in soft.shape]).astype(np.float32), soft.shape[::-1]
    )
    ink = ((soft - random.uniform(0.25, 0.55)) * random.uniform(1.5, 5) + 0.5).clip(0, 1) * (soft > 0.02) * fading
    if lines is not None and random.random() < 0.8:
        ink = np.maximum(ink, blurred(lines) * random.uniform(0.3, 1.5))
    grey = 235 - 200 * (ink.clip(0, 1) + random.uniform(0, 0.04) * random.standard_normal(ink.shape, np.float32))
    return Page(
        grey.clip(0, 255).astype(np.uint8), given_staff_space=STAFF_SPACE * float(np.exp(random.normal(0, 0.05)))
    )
