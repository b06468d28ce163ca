"""Bars as MusicXML."""

from collections.abc import Iterator, Sequence

from lxml import etree
from lxml.builder import E

from staffroom.core.notes.datasets.signs import FLAGGED
from staffroom.core.notes.melody.bars import LETTERS, Bar, Event

_DIVISIONS = 64
"""Durations count in so many parts of a quarter note: enough for a 64th with two dots."""
_ACCIDENTALS = {-2: "flat-flat", -1: "flat", 0: "natural", 1: "sharp", 2: "double-sharp"}
_DOCTYPE = (
    '<!DOCTYPE score-partwise PUBLIC "-//Recordare//DTD MusicXML 4.0 Partwise//EN" '
    '"http://www.musicxml.org/dtds/partwise.dtd">'
)


def to_musicxml(bars: Sequence[Bar], tempo: int | None = None) -> str:
    """The text of a MusicXML file with these bars as its one part. `tempo` is in quarter notes a minute."""
    measures = [
        E.measure(*_attributes(bar, bars[number - 1] if number else None), *_notes(bar.events), number=str(number + 1))
        for number, bar in enumerate(bars)
    ]
    if tempo:
        mark = E.metronome(E("beat-unit", "quarter"), E("per-minute", str(tempo)))
        measures[0].insert(1, E.direction(E("direction-type", mark), E.sound(tempo=str(tempo)), placement="above"))
    parts = E("part-list", E("score-part", E("part-name"), id="P1"))
    score = E("score-partwise", parts, E.part(*measures, id="P1"), version="4.0")
    return etree.tostring(score, encoding="UTF-8", xml_declaration=True, doctype=_DOCTYPE, pretty_print=True).decode()


def _attributes(bar: Bar, before: Bar | None) -> list[etree._Element]:
    """The key, time and clef, as far as they differ from the bar before."""
    changes = [] if before else [E.divisions(str(_DIVISIONS))]
    if not before or bar.fifths != before.fifths:
        changes.append(E.key(E.fifths(str(bar.fifths))))
    if bar.metre and (not before or bar.time != before.time):
        symbol = {"symbol": bar.time} if bar.time in ("common", "cut") else {}
        changes.append(E.time(E.beats(str(bar.metre[0])), E("beat-type", str(bar.metre[1])), **symbol))
    if not before or bar.clef != before.clef:
        changes.append(E.clef(E.sign(bar.clef.letter), E.line(str(bar.clef.line))))
    return [E.attributes(*changes)] if changes else []


def _notes(events: Sequence[Event]) -> Iterator[etree._Element]:
    beams = [None, *(event.beam if event.value in FLAGGED else None for event in events), None]
    for event, before, own, after in zip(events, beams, beams[1:], beams[2:], strict=False):
        if event.pitch is None:
            sound = E.rest(measure="yes") if event.whole_bar else E.rest()
        else:
            alter = [E.alter(str(event.alteration))] if event.alteration else []
            sound = E.pitch(E.step(LETTERS[event.pitch % 7]), *alter, E.octave(str(event.pitch // 7)))
        note = E.note(sound, E.duration(str(int(event.quarters * _DIVISIONS))), id=f"sign{event.sign}")
        note.extend([] if event.whole_bar else [E.type(event.value), *(E.dot() for _ in range(event.dots))])
        if event.shows_accidental:
            note.append(E.accidental(_ACCIDENTALS[event.alteration]))
        if own is not None and own in (before, after):
            note.append(E.beam("begin" if before != own else "end" if after != own else "continue", number="1"))
        yield note
