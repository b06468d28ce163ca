"""What a row of signs means: bars of notes and rests, with their clef, key and time."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import NamedTuple

from staffroom.core.notes.datasets.signs import ACCIDENTALS, BLOCK_REST, CLEFS, NOTE_VALUES, NOTES, RESTS, TIMES

LETTERS = "CDEFGAB"

_SEMITONES = (0, 2, 4, 5, 7, 9, 11)
_ALTERATIONS = {"sharp": 1, "flat": -1, "natural": 0, "double sharp": 2}
_ORDER_OF_SHARPS = "FCGDAEB"
_CLEF_PITCHES = {"G": 32, "F": 24, "C": 28}
"""The pitch of each clef's line, in white keys above C0."""
_SYMBOLIC_TIMES = {"common": "4/4", "cut": "2/2"}
_MOST_DOTS = 2
_HIGHEST = 62
"""B8, in white keys above C0."""

# These numbers are judgements, not measurements. Lengths are in staff spaces.
_BEFORE_ITS_NOTE = 1.5
"""An accidental after a clef belongs to the key, unless it stands less than this before a note."""
_DOT_REACH = 2.5
"""How far to the right of its note or rest a dot may stand."""
_DOT_OFF_A_NOTE, _DOT_OFF_A_REST = 1.5, 2.5
"""How far above or below it may stand."""
_SLIP = 2
"""Steps by which an accidental may miss its note."""


@dataclass(frozen=True)
class Sign:
    """One music symbol that was read on a staff: its name, the indices of its strokes, and where it stands.

    Lengths are in staff spaces, and heights count down from the middle line.
    """

    name: str
    strokes: tuple[int, ...]
    left: float
    right: float
    height: float
    """That of a note's head, or else of the sign."""
    confidence: float = 1.0
    beam: int | None = None
    """The same number for the notes under one beam."""
    staff: int = 0

    @property
    def step(self) -> int:
        """Lines and spaces above the middle line."""
        return round(-2 * self.height)


class Clef(NamedTuple):
    """A clef, as its letter and the staff line that it marks, counted from the bottom. The default is treble."""

    letter: str = "G"
    line: int = 2

    def pitch(self, step: int) -> int:
        """The pitch, in white keys above C0, of a head so many lines and spaces above the middle line."""
        return min(_HIGHEST, max(0, _CLEF_PITCHES[self.letter] + step + 2 * (3 - self.line)))


@dataclass
class Event:
    """A note or a rest in a bar."""

    sign: int
    """Its index among the melody's signs."""
    value: str
    pitch: int | None = None
    """White keys above C0. A rest has none."""
    alteration: int = 0
    shows_accidental: bool = False
    dots: int = 0
    beam: int | None = None
    whole_bar: Fraction | None = None
    """For a whole rest that fills its bar, the bar's length in quarter notes."""

    @property
    def quarters(self) -> Fraction:
        """How long it lasts with its dots, in quarter notes."""
        plain = Fraction(4, 2 ** NOTE_VALUES.index(self.value))
        return self.whole_bar or plain * (2 - Fraction(1, 2**self.dots))

    @property
    def pitch_name(self) -> str:
        """A note's pitch as musicians write it, such as "F♯4"."""
        octave, letter = divmod(self.pitch or 0, 7)
        return f"{LETTERS[letter]}{'♯' * self.alteration}{'♭' * -self.alteration}{octave}"


@dataclass
class Bar:
    """One bar's notes and rests, with the clef, key and time that hold in it."""

    clef: Clef = field(default_factory=Clef)
    fifths: int = 0
    """The key signature's sharps, or its flats as a negative number."""
    time: str | None = None
    """As "3/4", "common" or "cut"."""
    events: list[Event] = field(default_factory=list)
    altered: dict[int, int] = field(default_factory=dict)
    """The semitones by which accidentals in this bar have so far moved each pitch."""
    strays: list[Sign] = field(default_factory=list)
    """Accidentals that belong to no note and no key."""

    @property
    def quarters(self) -> Fraction:
        """How long its notes and rests last together, in quarter notes."""
        return sum((event.quarters for event in self.events), Fraction(0))

    @property
    def metre(self) -> tuple[int, int] | None:
        """The upper and the lower number of its time signature, if it has one."""
        beats, _, unit = _SYMBOLIC_TIMES.get(self.time or "", self.time or "").partition("/")
        return (int(beats), int(unit)) if unit else None

    @property
    def capacity(self) -> Fraction | None:
        """How many quarter notes fill it, if it has a time signature."""
        return 4 * Fraction(*self.metre) if self.metre else None

    def alteration(self, pitch: int) -> int:
        """The semitones by which a white key is raised here: by an earlier accidental in the bar, or by the key."""
        if pitch in self.altered:
            return self.altered[pitch]
        # Flats come in the reverse order of sharps.
        direction = 1 if self.fifths > 0 else -1
        in_key = _ORDER_OF_SHARPS[::direction][: abs(self.fifths)]
        return direction if LETTERS[pitch % 7] in in_key else 0


class Sound(NamedTuple):
    """One note to play: its sign's index, its MIDI key, and its start and length in quarter notes."""

    sign: int
    midi: int
    start: float
    quarters: float


def to_bars(signs: Sequence[Sign]) -> list[Bar]:
    """Interpret signs in reading order as bars. A bar ends at a bar line, when full, and before a new clef or time."""
    bars, pending, after_clef = [Bar()], list[Sign](), False

    def fresh() -> Bar:
        """The last bar if it is still empty, or else a new one."""
        if (last := bars[-1]).events:
            bars.append(Bar(last.clef, last.fifths, last.time))
        return bars[-1]

    for index, sign in enumerate(signs):
        bar = bars[-1]
        if sign.name in ACCIDENTALS:
            pending.append(sign)
            continue
        if not bar.events and (key := _key_signature(pending, sign, bar, after_clef)):
            bar.fifths, pending = _fifths(key), pending[len(key) :]
        after_clef = sign.name in CLEFS
        if sign.name in CLEFS:
            fresh().clef = _clef(sign)
        elif sign.name in TIMES:
            fresh().time = sign.name.removesuffix(" time")
        elif sign.name == "bar line":
            fresh()
        elif sign.name == "dot" and bar.events and _lengthens(sign, bar.events[-1], signs):
            bar.events[-1].dots = min(_MOST_DOTS, bar.events[-1].dots + 1)
        elif sign.name in (*NOTES, *RESTS):
            new_staff = bar.events and not bar.time and signs[bar.events[-1].sign].staff != sign.staff
            bar = fresh() if new_staff or bar.quarters == bar.capacity else bar
            bar.events.append(_event(index, sign, bar, pending))
        bar.strays += [each for each in pending if sign.name not in NOTES or not _alters(each, sign)]
        pending = []
    if after_clef and pending:
        bars[-1].fifths = _fifths(pending)
    return bars[:-1] if len(bars) > 1 and not bars[-1].events else bars


def sounds(bars: Sequence[Bar]) -> Iterator[Sound]:
    """The notes of the bars as they are played, one after the other."""
    start = Fraction(0)
    for event in (event for bar in bars for event in bar.events):
        if event.pitch is not None:
            midi = 12 * (event.pitch // 7 + 1) + _SEMITONES[event.pitch % 7] + event.alteration
            yield Sound(event.sign, midi, float(start), float(event.quarters))
        start += event.quarters


def remarks(bars: Sequence[Bar]) -> Iterator[str]:
    """Sentences on what a teacher would mark. The first bar may be an upbeat, and the last unfinished."""
    for number, bar in enumerate(bars, 1):
        for stray in bar.strays:
            yield f"Bar {number}: the {stray.name} is left out, since no note follows at its height."
        if bar.capacity and bar.quarters > bar.capacity:
            yield f"Bar {number} is too long for {bar.time} time."
        elif bar.capacity and bar.quarters < bar.capacity and 1 < number < len(bars):
            yield f"Bar {number} is too short for {bar.time} time."


def _alters(accidental: Sign, note: Sign) -> bool:
    return abs(accidental.step - note.step) <= _SLIP


def _clef(sign: Sign) -> Clef:
    if sign.name == "C clef":
        return Clef("C", min(5, max(1, 3 + round(sign.step / 2))))
    return Clef("F", 4) if sign.name == "bass clef" else Clef()


def _key_signature(accidentals: list[Sign], following: Sign, bar: Bar, after_clef: bool) -> list[Sign]:
    """Those of the accidentals at the start of a bar that are its key signature.

    Without a clef before them, they must stand where a key has them. The last may belong to the note that follows.
    """
    in_place = [
        sign.name in ("sharp", "flat")
        and LETTERS[bar.clef.pitch(sign.step) % 7] == _ORDER_OF_SHARPS[:: _ALTERATIONS[sign.name]][number % 7]
        for number, sign in enumerate(accidentals)
    ]
    count = len(accidentals)
    if accidentals and following.name in NOTES:
        last = accidentals[-1]
        near = not after_clef or following.left - last.right < _BEFORE_ITS_NOTE
        slip = 0 if in_place[-1] and (after_clef or count > 1) else 1
        if near and abs(following.step - last.step) <= slip:
            count -= 2 if _is_double_flat(accidentals) else 1
    return accidentals[:count] if after_clef or all(in_place[:count]) else []


def _is_double_flat(accidentals: Sequence[Sign]) -> bool:
    last = accidentals[-2:]
    return [each.name for each in last] == ["flat", "flat"] and abs(last[0].step - last[1].step) <= 1


def _lengthens(dot: Sign, event: Event, signs: Sequence[Sign]) -> bool:
    """Whether a dot stands where it belongs to this note or rest."""
    sign = signs[event.sign]
    beside = dot.staff == sign.staff and dot.left - sign.right < _DOT_REACH * (1 + event.dots)
    level = abs(dot.height - sign.height) < (_DOT_OFF_A_REST if event.pitch is None else _DOT_OFF_A_NOTE)
    return beside and level and not event.whole_bar


def _fifths(key: Sequence[Sign]) -> int:
    return min(7, max(-7, sum(_ALTERATIONS[sign.name] for sign in key)))


def _event(index: int, sign: Sign, bar: Bar, accidentals: Sequence[Sign]) -> Event:
    if sign.name == BLOCK_REST:
        # A whole rest hangs from the fourth line, and a half rest sits on the third.
        whole = sign.height < -0.5
        return Event(index, "whole", whole_bar=None if bar.events else bar.capacity) if whole else Event(index, "half")
    value = sign.name.split()[0]
    if sign.name in RESTS:
        return Event(index, value)
    pitch, own = bar.clef.pitch(sign.step), [each for each in accidentals if _alters(each, sign)]
    if own:
        bar.altered[pitch] = -2 if _is_double_flat(own) else _ALTERATIONS[own[-1].name]
    return Event(index, value, pitch, bar.alteration(pitch), bool(own), beam=sign.beam)
