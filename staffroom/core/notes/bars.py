"""What a row of signs means: bars of notes and rests, with their clef, key and time."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import NamedTuple

from staffroom.core.notes.signs import ACCIDENTALS, BLOCK_REST, CLEFS, NOTE_VALUES, NOTES, RESTS, TIMES

LETTERS = "CDEFGAB"

_SEMITONES = (0, 2, 4, 5, 7, 9, 11)
_ALTERATIONS = {"sharp": 1, "flat": -1, "natural": 0, "double sharp": 2}
_ORDER_OF_SHARPS = "FCGDAEB"
_CLEF_PITCHES = {"G": 32, "F": 24, "C": 28}
_SYMBOLIC_TIMES = {"common": "4/4", "cut": "2/2"}
_BEFORE_ITS_NOTE = 1.5
_MOST_DOTS = 2


@dataclass(frozen=True)
class Sign:
    """Lengths are in staff spaces, and heights count down from the middle line."""

    name: str
    strokes: tuple[int, ...]
    left: float
    right: float
    height: float
    """Of a note's head, or else of the sign."""
    confidence: float = 1.0
    beam: int | None = None
    """The same number for the notes under one beam."""
    staff: int = 0

    @property
    def step(self) -> int:
        """Lines and spaces above the middle line."""
        return round(-2 * self.height)


class Clef(NamedTuple):
    letter: str = "G"
    line: int = 2


@dataclass
class Event:
    sign: int
    value: str
    pitch: int | None = None
    """White keys above C0. A rest has none."""
    alteration: int = 0
    shows_accidental: bool = False
    dots: int = 0
    beam: int | None = None
    whole_bar: Fraction | None = None
    """A whole rest fills its bar, however long that is."""

    @property
    def quarters(self) -> Fraction:
        return self.whole_bar or Fraction(4, 2 ** NOTE_VALUES.index(self.value)) * (2 - Fraction(1, 2**self.dots))

    @property
    def pitch_name(self) -> str:
        octave, letter = divmod(self.pitch or 0, 7)
        return f"{LETTERS[letter]}{'♯' * self.alteration}{'♭' * -self.alteration}{octave}"


@dataclass
class Bar:
    clef: Clef = field(default_factory=Clef)
    fifths: int = 0
    time: str | None = None
    """As "3/4", "common" or "cut"."""
    events: list[Event] = field(default_factory=list)
    altered: dict[int, int] = field(default_factory=dict)
    """An accidental holds for its pitch to the end of the bar."""

    @property
    def metre(self) -> tuple[int, int] | None:
        beats, _, unit = _SYMBOLIC_TIMES.get(self.time or "", self.time or "").partition("/")
        return (int(beats), int(unit)) if unit else None

    @property
    def capacity(self) -> Fraction | None:
        return 4 * Fraction(*self.metre) if self.metre else None

    def alteration(self, pitch: int) -> int:
        order = _ORDER_OF_SHARPS[:: 1 if self.fifths > 0 else -1][: abs(self.fifths)]
        return self.altered.get(pitch, (LETTERS[pitch % 7] in order) * (1 if self.fifths > 0 else -1))


class Sound(NamedTuple):
    sign: int
    midi: int
    start: float
    quarters: float


def to_bars(signs: Sequence[Sign]) -> list[Bar]:
    """A bar ends at a bar line, when it is full, and before a change of clef or time."""
    bars, pending, after_clef = [Bar()], list[Sign](), False

    def fresh() -> Bar:
        if (last := bars[-1]).events:
            bars.append(Bar(last.clef, last.fifths, last.time))
        return bars[-1]

    for index, sign in enumerate(signs):
        bar = bars[-1]
        if sign.name in ACCIDENTALS:
            pending.append(sign)
            continue
        if after_clef and (key := _key_signature(pending, sign)):
            bar.fifths, pending = _fifths(key), pending[len(key) :]
        after_clef = sign.name in CLEFS
        if sign.name in CLEFS:
            fresh().clef = _clef(sign)
        elif sign.name in TIMES:
            fresh().time = sign.name.removesuffix(" time")
        elif sign.name == "bar line":
            fresh()
        elif sign.name == "dot" and bar.events and not bar.events[-1].whole_bar:
            bar.events[-1].dots = min(_MOST_DOTS, bar.events[-1].dots + 1)
        elif sign.name in (*NOTES, *RESTS):
            new_staff = bar.events and not bar.time and signs[bar.events[-1].sign].staff != sign.staff
            bar = fresh() if new_staff or sum(event.quarters for event in bar.events) == bar.capacity else bar
            bar.events.append(_event(index, sign, bar, pending))
        pending = []
    if after_clef and pending:
        bars[-1].fifths = _fifths(pending)
    return bars[:-1] if len(bars) > 1 and not bars[-1].events else bars


def sounds(bars: Sequence[Bar]) -> Iterator[Sound]:
    start = Fraction(0)
    for event in (event for bar in bars for event in bar.events):
        if event.pitch is not None:
            midi = 12 * (event.pitch // 7 + 1) + _SEMITONES[event.pitch % 7] + event.alteration
            yield Sound(event.sign, midi, float(start), float(event.quarters))
        start += event.quarters


def _clef(sign: Sign) -> Clef:
    if sign.name == "C clef":
        return Clef("C", min(5, max(1, 3 + round(sign.step / 2))))
    return Clef("F", 4) if sign.name == "bass clef" else Clef()


def _key_signature(accidentals: list[Sign], following: Sign) -> list[Sign]:
    """Those after a clef, but for one that stands right before a note and at its height."""
    if accidentals and following.name in NOTES:
        last = accidentals[-1]
        if following.left - last.right < _BEFORE_ITS_NOTE and abs(following.step - last.step) <= 1:
            return accidentals[:-1]
    return accidentals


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
    pitch = min(62, max(0, _CLEF_PITCHES[bar.clef.letter] + sign.step + 2 * (3 - bar.clef.line)))
    if accidentals:
        double_flat = [each.name for each in accidentals[-2:]] == ["flat", "flat"]
        bar.altered[pitch] = -2 if double_flat else _ALTERATIONS[accidentals[-1].name]
    return Event(index, value, pitch, bar.alteration(pitch), bool(accidentals), beam=sign.beam)
