"""What is on a page: how it lies, its staves, where its notes are, or why it has none."""

import math
from dataclasses import dataclass, field, replace
from functools import partial

import cv2
import numpy as np

from staffroom.core.scores.analysis.focus.deconvolution import deconvolved
from staffroom.core.scores.analysis.focus.remedies import in_focus
from staffroom.core.scores.analysis.focus.smears import Disc, Streak, find_smear
from staffroom.core.scores.analysis.inspector import Condition, shipped_inspector
from staffroom.core.scores.analysis.notation import (
    Notation,
    is_rich_in_notes,
    share_of_notes,
    shows_music,
    space_from_notes,
    written_points,
)
from staffroom.core.scores.analysis.notation_detector import shipped_notation_detector
from staffroom.core.scores.analysis.reasons import Reason
from staffroom.core.scores.analysis.staves.ruling import Ruling, find_ruling
from staffroom.core.scores.analysis.staves.staff import USUAL_LINES, Staff, offsets_from
from staffroom.core.scores.analysis.surround import without_surround
from staffroom.core.scores.ink import Grey, dark_on_light
from staffroom.core.scores.view import MAX_VIEW_PIXELS, VIEW_SPACE, WIDEST_STROKE, View, split_rotation

_LEAST_INK = 0.0005
"""A page without staves is blank if ink covers less than this share of it. It is a judgement."""
# The next five were set by trial on validation pages and archive manuscripts.
_SUSPECT_STRETCH = 1.25
"""Music that looks this much too wide or too narrow is tried with pixels of another shape."""
_CLEARLY_MORE_NOTES = 1.25
"""That other shape must show this many times the share of notes."""
_PLAINLY_MUSIC = 0.1
_FULL_OF_NOTES = 0.28
"""Both are shares of the written cells that show notes."""
_PURE_WHITE = 252
_MOST_BLUR = 3.3
"""Pixels of a view, as the inspector measures them. Beyond it, validation pages could not be read."""


@dataclass(frozen=True, eq=False)
class PageAnalysis:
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
    smear: Streak | Disc | None = None
    """The shape of the blur in the page's view, where its spectrum shows one."""
    notation: Notation | None = field(default=None, repr=False)
    reason: Reason | None = None

    @property
    def skew(self) -> float:
        """What is left of the rotation after the nearest quarter turn."""
        return split_rotation(self.rotation)[1]

    @property
    def has_other_staves(self) -> bool:
        """Whether the page is ruled with staves of four or six lines, as chant and tablatures are."""
        return any(len(staff.lines) != USUAL_LINES for staff in self.staves)

    def view(self, staff_space: float, pixels_per_space: int = VIEW_SPACE) -> View:
        """The page upright, as it looks if its staff space is that many pixels."""
        return View.of(self.grey, staff_space, self.rotation, pixels_per_space, self.pixel_aspect)

    def ink_depth(self, staff_space: float) -> Grey:
        """The ink of that view without stretched contrast, from which a blur can be undone."""
        return View.of(self.grey, staff_space, self.rotation, pixel_aspect=self.pixel_aspect, stretch=False).ink

    def fits_in_a_view(self, staff_space: float) -> bool:
        """Whether the view at that staff space stays within the limit of pixels."""
        return self.grey.size * self.pixel_aspect * (VIEW_SPACE / staff_space) ** 2 <= MAX_VIEW_PIXELS


def analyse_page(
    pixels: Grey, pixel_aspect: float = 1.0, staff_space: float | None = None, has_music: bool = False
) -> PageAnalysis:
    """Find how a page lies, its staves and its notes.

    A `staff_space` replaces the measured one. With `has_music`, a page that seems to hold none is read all the same.
    """
    grey = dark_on_light(pixels)
    analysis = _analyse(grey, pixel_aspect, find_ruling(grey, pixel_aspect), staff_space)
    if ruling := _ruling_without_shake(analysis):
        analysis = _analyse(grey, pixel_aspect, ruling, staff_space)
    # A light pattern around the page can make it look like a negative. Grain in a false negative passes for stems.
    # The gaps of a staff of six lines would be five lines there.
    may_be_negative = analysis.reason and not analysis.has_other_staves
    if may_be_negative and (negative := find_ruling(255 - grey, pixel_aspect, dotted=False)):
        inverted = _analyse(255 - grey, pixel_aspect, negative, staff_space)
        if inverted.notation and not inverted.reason and is_rich_in_notes(inverted.notation):
            return inverted
    if not analysis.reason or (has_music and analysis.notation):
        return replace(analysis, reason=None)
    if analysis.staves or analysis.reason == Reason.TOO_FINE:
        return replace(analysis, notation=None)
    return PageAnalysis(grey, pixel_aspect, reason=analysis.reason)


def _ruling_without_shake(analysis: PageAnalysis) -> Ruling | None:
    """The staves as they show once a shake is undone, if they are more than were found with it."""
    if not (isinstance(analysis.smear, Streak) and analysis.staff_space):
        return None
    scale = VIEW_SPACE / analysis.staff_space
    depth = View.scaled(analysis.grey, scale, WIDEST_STROKE * VIEW_SPACE, analysis.pixel_aspect, stretch=False).ink
    as_stored = Streak(analysis.smear.length, analysis.smear.direction + math.radians(analysis.rotation))
    steadied = cv2.resize(deconvolved(depth, as_stored), analysis.grey.shape[::-1], interpolation=cv2.INTER_CUBIC)
    ruling = find_ruling(np.asarray(255 - steadied, np.uint8), analysis.pixel_aspect)
    return ruling if ruling and len(ruling.staves) > len(analysis.staves) else None


def _analyse(
    grey: Grey, pixel_aspect: float, ruling: Ruling | None, given: float | None, may_stretch: bool = True
) -> PageAnalysis:
    """The analysis under one guess at the shape of the pixels. Even a page with a `reason` keeps its notation here."""
    if ruling:
        paper = without_surround(grey, ruling, pixel_aspect)
        analysis = PageAnalysis(paper, pixel_aspect, given or ruling.staff_space, ruling.rotation, ruling.staves)
    else:
        analysis = PageAnalysis(
            grey, pixel_aspect, given or space_from_notes(grey, shipped_notation_detector(), 0, pixel_aspect)
        )
    assert analysis.staff_space
    if not analysis.fits_in_a_view(analysis.staff_space):
        return replace(analysis, reason=Reason.TOO_FINE)
    view = analysis.view(analysis.staff_space)
    condition = _inspect(view, analysis.staves)
    analysis = _upright(
        replace(analysis, blur=condition.worst_blur), view, condition, measure_again=not (ruling or given)
    )
    if may_stretch and (aspect := _doubted_aspect(analysis, condition.stretch)):
        return _better_of(analysis, _analyse(grey, aspect, find_ruling(grey, aspect), given, may_stretch=False))
    return analysis


def _upright(analysis: PageAnalysis, view: View, condition: Condition, measure_again: bool) -> PageAnalysis:
    """The page judged the way up that the inspector says, or else as it lies."""
    # The inspector does not know the notations that are written on other staves.
    if condition.turns and not analysis.has_other_staves:
        turned = _turned(analysis, condition.turns, measure_again)
        turned = _judged(turned, turned.view(turned.staff_space or 0), condition.blur)
        # Only music shows which way is up. Without staves, turned letters can pass for a few notes.
        if not turned.reason and (turned.staves or _share_of_notes(turned) > _FULL_OF_NOTES):
            return turned
    return _judged(analysis, view, condition.blur)


def _doubted_aspect(analysis: PageAnalysis, stretch: float) -> float | None:
    """Another shape of pixel that is worth a try. A fax that is saved again may lose its shape, or keep it falsely."""
    if analysis.pixel_aspect != 1:
        return 1.0
    # Some hands are as wide as a fax makes print, but a fax has no shade of paper.
    is_suspect = analysis.staves and abs(math.log(stretch)) > math.log(_SUSPECT_STRETCH)
    if not is_suspect or np.median(analysis.grey[::8, ::8]) < _PURE_WHITE:
        return None
    lies_sideways = bool(split_rotation(analysis.rotation)[0] % 2)
    return 2.0 if (stretch > 1) != lies_sideways else 0.5


def _better_of(analysis: PageAnalysis, other: PageAnalysis) -> PageAnalysis:
    is_better = _share_of_notes(other) > max(_CLEARLY_MORE_NOTES * _share_of_notes(analysis), _PLAINLY_MUSIC)
    return other if is_better and not other.reason else analysis


def _share_of_notes(analysis: PageAnalysis) -> float:
    return share_of_notes(analysis.notation) if analysis.notation else 0


def _inspect(view: View, staves: tuple[Staff, ...]) -> Condition:
    written = written_points(view)
    if not staves:
        return shipped_inspector().inspect(view.ink, written)
    on_a_staff = (np.abs(offsets_from(staves, view, written)) <= [0, 3 * VIEW_SPACE]).all(2).any(1)
    return shipped_inspector().inspect(view.ink, written[on_a_staff], turns=(0, 2))


def _turned(analysis: PageAnalysis, turns: int, measure_again: bool) -> PageAnalysis:
    rotation = 180 - (180 - analysis.rotation - 90 * turns) % 360
    staves = tuple(staff.turned_round() for staff in reversed(analysis.staves))
    space = (
        space_from_notes(analysis.grey, shipped_notation_detector(), rotation, analysis.pixel_aspect)
        if measure_again
        else None
    )
    return replace(analysis, rotation=rotation, staves=staves, staff_space=space or analysis.staff_space)


def _judged(analysis: PageAnalysis, view: View, usual_blur: float) -> PageAnalysis:
    """The analysis with its notation, and with the reason if the page cannot be read."""
    detector = shipped_notation_detector()
    notation = Notation(view, detector.read(view.ink).notes)
    is_music = shows_music(notation, analysis.staves)
    # Undoing a smear is judged by the notes that appear, and other staves have none that the networks know.
    smear = None if analysis.has_other_staves else find_smear(view.ink, analysis.blur)
    if analysis.staves and not is_music and usual_blur <= _MOST_BLUR:
        depth = partial(analysis.ink_depth, analysis.staff_space or 0)
        sharp = in_focus(view, depth, usual_blur, smear, lambda ink: float(detector.read(ink).notes.sum()))
        if sharp is not view:
            notation = Notation(view, detector.read(sharp.ink).notes)
            is_music = is_rich_in_notes(notation)
    reason = None
    if not analysis.staves and not is_music and (view.ink > 127).mean() < _LEAST_INK:
        reason = Reason.BLANK
    elif usual_blur > _MOST_BLUR:
        reason = Reason.TOO_BLURRED
    elif not is_music:
        reason = Reason.EMPTY_STAVES if analysis.staves else Reason.NO_MUSIC
    return replace(analysis, notation=notation, smear=smear, reason=reason)
