"""What is on a page: how it lies, its staves, where its notes are, or why it has none."""

import math
from dataclasses import dataclass, field, replace

import numpy as np

from staffroom.core.scores.gauge import shipped_gauge
from staffroom.core.scores.images import Grey
from staffroom.core.scores.ink import dark_on_light
from staffroom.core.scores.inspector import Condition, shipped_inspector
from staffroom.core.scores.notation import (
    Notation,
    is_rich_in_notes,
    share_of_notes,
    shows_music,
    space_from_notes,
    written_points,
)
from staffroom.core.scores.sharpener import in_focus
from staffroom.core.scores.staves.ruling import Ruling, find_ruling
from staffroom.core.scores.staves.staff import Staff, offsets_from
from staffroom.core.scores.surround import without_surround
from staffroom.core.scores.view import MAX_VIEW_PIXELS, STAFF_SPACE, View, split_rotation

BLANK = "The page is blank."
NO_MUSIC = "No staves or notes were found. This looks like a title page, text or a picture."
EMPTY_STAVES = "The staves hold no notes."
TOO_BLURRED = "The page is too blurred to read. Scan or photograph it again."
TOO_FINE = "The staff space is too small for a page of this size."

_LEAST_INK = 0.0005
_SUSPECT_STRETCH = 1.25
_PLAINLY_MUSIC = 0.1
_FULL_OF_NOTES = 0.28
"""Both are shares of notes."""
_PURE_WHITE = 252
_CLEARLY_MORE_NOTES = 1.25
_MOST_BLUR = 3.3
"""Pixels of a view, as the inspector measures them."""


@dataclass(frozen=True, eq=False)
class Survey:
    """All that is known of a page before a job begins. Either `notation` or `reason` is None."""

    grey: Grey = field(repr=False)
    """The page as dark ink, with nothing around the paper that could pass for ink."""
    pixel_aspect: float = 1.0
    staff_space: float | None = None
    """In widths of the page's pixels."""
    rotation: float = 0.0
    """Degrees by which the music is turned clockwise, from -180 to 180."""
    staves: tuple[Staff, ...] = field(default=(), repr=False)
    """In the order of reading."""
    blur: float = 0.0
    """On the softest parts of the page, in pixels of its view."""
    notation: Notation | None = field(default=None, repr=False)
    reason: str | None = None

    @property
    def skew(self) -> float:
        """What is left of the rotation after the nearest quarter turn."""
        return split_rotation(self.rotation)[1]

    def view(self, staff_space: float, pixels_per_space: int = STAFF_SPACE) -> View:
        """The page upright, as it looks if its staff space is that many pixels."""
        return View.of(self.grey, staff_space, self.rotation, pixels_per_space, self.pixel_aspect)

    def fits_in_a_view(self, staff_space: float) -> bool:
        return self.grey.size * self.pixel_aspect * (STAFF_SPACE / staff_space) ** 2 <= MAX_VIEW_PIXELS


def can_be_overruled(reason: str | None) -> bool:
    """Whether the reason for an empty result is one that `has_music` sets aside."""
    return reason in (BLANK, NO_MUSIC, EMPTY_STAVES, TOO_BLURRED)


def survey_page(
    pixels: Grey, pixel_aspect: float = 1.0, staff_space: float | None = None, has_music: bool = False
) -> Survey:
    """With `has_music`, a page that seems to hold none is given its notation all the same."""
    grey = dark_on_light(pixels)
    survey = _survey(grey, pixel_aspect, find_ruling(grey, pixel_aspect), staff_space)
    # A light pattern around the page can make it look like a negative. Grain in a false negative passes for stems.
    if survey.reason and (negative := find_ruling(255 - grey, pixel_aspect, dotted=False)):
        inverted = _survey(255 - grey, pixel_aspect, negative, staff_space)
        if inverted.notation and not inverted.reason and is_rich_in_notes(inverted.notation):
            return inverted
    if not survey.reason or (has_music and survey.notation):
        return replace(survey, reason=None)
    if survey.staves or survey.reason == TOO_FINE:
        return replace(survey, notation=None)
    return Survey(grey, pixel_aspect, reason=survey.reason)


def _survey(
    grey: Grey, pixel_aspect: float, ruling: Ruling | None, given: float | None, may_stretch: bool = True
) -> Survey:
    """It has its notation even where it has a reason, unless the view would be too large."""
    if ruling:
        paper = without_surround(grey, ruling, pixel_aspect)
        survey = Survey(paper, pixel_aspect, given or ruling.staff_space, ruling.rotation, ruling.staves)
    else:
        survey = Survey(grey, pixel_aspect, given or space_from_notes(grey, shipped_gauge(), 0, pixel_aspect))
    assert survey.staff_space
    if not survey.fits_in_a_view(survey.staff_space):
        return replace(survey, reason=TOO_FINE)
    view = survey.view(survey.staff_space)
    condition = _inspect(view, survey.staves)
    survey = _upright(replace(survey, blur=condition.worst_blur), view, condition, measure_again=not (ruling or given))
    if may_stretch and (aspect := _doubted_aspect(survey, condition.stretch)):
        return _better_of(survey, _survey(grey, aspect, find_ruling(grey, aspect), given, may_stretch=False))
    return survey


def _upright(survey: Survey, view: View, condition: Condition, measure_again: bool) -> Survey:
    if condition.turns:
        turned = _turned(survey, condition.turns, measure_again)
        turned = _judged(turned, turned.view(turned.staff_space or 0), condition.blur)
        # Only music shows which way is up. Without staves, turned letters can pass for a few notes.
        if not turned.reason and (turned.staves or _share_of_notes(turned) > _FULL_OF_NOTES):
            return turned
    return _judged(survey, view, condition.blur)


def _doubted_aspect(survey: Survey, stretch: float) -> float | None:
    """Another shape of pixel that is worth a try. A fax that is saved again may lose its shape, or keep it falsely."""
    if survey.pixel_aspect != 1:
        return 1.0
    # Some hands are as wide as a fax makes print, but a fax has no shade of paper.
    is_suspect = survey.staves and abs(math.log(stretch)) > math.log(_SUSPECT_STRETCH)
    if not is_suspect or np.median(survey.grey[::8, ::8]) < _PURE_WHITE:
        return None
    lies_sideways = bool(split_rotation(survey.rotation)[0] % 2)
    return 2.0 if (stretch > 1) != lies_sideways else 0.5


def _better_of(survey: Survey, other: Survey) -> Survey:
    is_better = _share_of_notes(other) > max(_CLEARLY_MORE_NOTES * _share_of_notes(survey), _PLAINLY_MUSIC)
    return other if is_better and not other.reason else survey


def _share_of_notes(survey: Survey) -> float:
    return share_of_notes(survey.notation) if survey.notation else 0


def _inspect(view: View, staves: tuple[Staff, ...]) -> Condition:
    written = written_points(view.ink)
    if not staves:
        return shipped_inspector().inspect(view.ink, written)
    on_a_staff = (np.abs(offsets_from(staves, view, written)) <= [0, 3 * STAFF_SPACE]).all(2).any(1)
    return shipped_inspector().inspect(view.ink, written[on_a_staff], turns=(0, 2))


def _turned(survey: Survey, turns: int, measure_again: bool) -> Survey:
    rotation = 180 - (180 - survey.rotation - 90 * turns) % 360
    staves = tuple(staff.turned_round() for staff in reversed(survey.staves))
    space = space_from_notes(survey.grey, shipped_gauge(), rotation, survey.pixel_aspect) if measure_again else None
    return replace(survey, rotation=rotation, staves=staves, staff_space=space or survey.staff_space)


def _judged(survey: Survey, view: View, usual_blur: float) -> Survey:
    """With its notation, and the reason if it cannot be read."""
    gauge = shipped_gauge()
    notation = Notation(view, gauge.read(view.ink).notes)
    is_music = shows_music(notation, survey.staves)
    if survey.staves and not is_music and (sharp := in_focus(view, usual_blur)) is not view:
        notation = Notation(view, gauge.read(sharp.ink).notes)
        is_music = is_rich_in_notes(notation)
    reason = None
    if not survey.staves and not is_music and (view.ink > 127).mean() < _LEAST_INK:
        reason = BLANK
    elif usual_blur > _MOST_BLUR:
        reason = TOO_BLURRED
    elif not is_music:
        reason = EMPTY_STAVES if survey.staves else NO_MUSIC
    return replace(survey, notation=notation, reason=reason)
