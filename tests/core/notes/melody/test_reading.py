import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

from staffroom import Drawing, MelodyReader, read_melody
from staffroom.core.notes.datasets.scribe import Scribe, trace
from staffroom.core.notes.datasets.signs import SIGN_NAMES
from staffroom.core.notes.ink.stroke_groups import spectral_pieces
from staffroom.core.notes.melody.bars import Sign
from staffroom.core.notes.melody.melody import Melody
from staffroom.core.notes.melody.primitives import chain_code, primitive_recogniser
from staffroom.core.workspace.classroom.manuscript_paper import MIDDLE_LINES
from staffroom.sample_data.melody import sample_strokes


@pytest.fixture
def scribe():
    return Scribe(np.random.default_rng(3), tidy=True)


def read(strokes):
    return read_melody(strokes, [0], 1)


def line(*points):
    return np.array(points, np.float32)


def named(melody):
    return [" ".join(filter(None, [sign["name"], sign["pitch"]])) for sign in melody.to_json()["signs"]]


def test_the_sample_is_read_engraved_and_played_as_written():
    melody = read_melody(sample_strokes(), MIDDLE_LINES, 1)
    assert [sound["midi"] for sound in melody.to_json()["sounds"]] == [71, 71, 72, 74, 74, 72, 71, 69, 67, 67, 69]
    assert [(bar.fifths, bar.time, len(bar.events)) for bar in melody.bars] == [(1, "4/4", 4)] * 2 + [(1, "4/4", 3)]
    assert melody.to_svg().count('class="note"') == 11
    assert melody.to_midi().startswith(b"MThd")
    assert melody.to_midi().count(bytes([0x90, 74])) >= 2


def test_every_sign_is_read_untaught_whatever_the_order_of_the_strokes(scribe):
    strokes = [
        stroke + np.array([6 * place, 0]) for place, name in enumerate(SIGN_NAMES) for stroke in scribe.write(name)
    ]
    order = np.random.default_rng(0).permutation(len(strokes))
    assert [sign.name for sign in read([strokes[index] for index in order]).signs] == list(SIGN_NAMES)


@pytest.mark.parametrize("name", ["half note", "quarter note", "16th note"])
@pytest.mark.parametrize("step", [-7, -4, -1, 0, 3, 6])
def test_pitch_comes_from_the_head_also_on_ledger_lines(scribe, name, step):
    ledgers = [line((-1.2, -at / 2), (1.2, -at / 2)) for at in (-6, 6) if at * np.sign(step) > 0 and abs(step) >= 6]
    note = [stroke - (0, step / 2) for stroke in scribe.write(name, stem_up=step < 0)]
    assert [(sign.name, sign.step) for sign in read([*ledgers, *note]).signs] == [(name, step)]


@pytest.mark.parametrize("way", [-1, 1])
def test_beams_give_their_notes_a_value_each(scribe, way):
    heads = [(0, 0), (3, -0.5), (6, -1), (9, -1)]
    tips = [(x - 0.5 * way, 3.6 * way - x / 9) for x, _ in heads]
    strokes = [scribe.blob(0.55, 0.42) + head for head in heads]
    strokes += [line((tip[0], y), tip) for (_, y), tip in zip(heads, tips, strict=True)]
    strokes += [line(tips[0], tips[3]), line(tips[0], tips[3]) + 0.1, line(tips[2], tips[3]) - (0, 0.7 * way)]
    melody = read(strokes)
    assert named(melody) == ["eighth note B4", "eighth note C5", "16th note D5", "16th note D5"]
    assert etree.fromstring(melody.to_musicxml().encode()).xpath("//beam/text()") == [
        "begin",
        "continue",
        "continue",
        "end",
    ]


def test_two_stems_and_their_beam_may_be_one_stroke(scribe):
    strokes = [scribe.blob(0.5, 0.4) + head for head in ((0, 1), (3, 0.5))]
    assert named(read([*strokes, line((0.5, 1), (0.5, -2.3), (3.5, -2.7), (3.5, 0.5))])) == [
        "eighth note G4",
        "eighth note A4",
    ]


def test_a_correction_teaches_a_hand_and_leaves_other_signs_alone(scribe):
    def own_rest(seed):
        return trace("-.8,-1.4 .8,-1.4 .8,-1.4 -.8,1.4 -.8,1.4 .8,1.4 | -.6,0 .6,0", np.random.default_rng(seed))

    strokes = [*own_rest(2), *(stroke + np.array([5, 0]) for stroke in scribe.write("flat"))]
    reader = MelodyReader({"64th rest": [Drawing.from_strokes(14 * stroke for stroke in own_rest(1))]})
    assert named(read(strokes))[0] != "64th rest"
    assert named(reader.read(strokes, [0], 1)) == ["64th rest", "flat"]
    assert named(reader.read(strokes, [0], 1, {(0, 1): ("half note", 2)})) == ["half note D5", "flat"]


def signs(text):
    """Each as "name@step", three staff spaces apart, or right before the next if it ends in "+"."""
    made, left = [], 0
    for word in text.split(", "):
        name, _, step = word.rstrip("+").partition("@")
        made.append(Sign(name, (), left, left + 1, -float(step or 0) / 2))
        left += 1.5 if word.endswith("+") else 3
    return Melody(tuple(made), "")


@pytest.mark.parametrize(
    ("text", "midi", "quarters"),
    [
        ("bass clef, quarter note@0, C clef@2, quarter note@2", [50, 60], [1, 1]),
        ("treble clef, flat, flat@3, half note@0, half note@-4, half note@1", [70, 63, 72], [2, 2, 2]),
        ("treble clef, sharp@1+, quarter note@1, quarter note@1, bar line, quarter note@1", [73, 73, 72], [1, 1, 1]),
        ("treble clef, sharp@4, 2/4 time, natural@-3+, half note@-3, half note@-3", [65, 66], [2, 2]),
        ("treble clef, sharp@4, sharp@1+, quarter note@2, quarter note@1", [74, 73], [1, 1]),
        ("sharp@4, 4/4 time, half note@-3, bar line, flat, flat@3, half note@-2, half note", [66, 67, 70], [2, 2, 2]),
        ("half note, sharp@4, half note@-2, dot@5, bar line, flat+, flat+, half note", [71, 67, 69], [2, 2, 2]),
        ("quarter note, dot, flat+, flat+, eighth note+, dot+, dot", [71, 69], [1.5, 0.875]),
    ],
)
def test_clefs_keys_accidentals_and_dots_mean_what_they_do_in_music(text, midi, quarters):
    sounds = signs(text).to_json()["sounds"]
    assert ([each["midi"] for each in sounds], [each["quarters"] for each in sounds]) == (midi, quarters)


def test_the_lowest_note_has_a_pitch_too():
    assert named(signs("bass clef, half note@-22")) == ["bass clef", "half note C0"]


def test_a_block_is_a_whole_or_a_half_rest_by_its_place():
    melody = signs("3/4 time, whole or half rest@1.5, whole or half rest@0.5, quarter note")
    assert melody.to_json()["sounds"][0]["start"] == 3 + 2


@pytest.mark.parametrize(
    ("shape", "name"),
    [
        ("0,0 .1,.1", "dot"),
        ("3,0 0,.2", "level line"),
        ("0,0 .2,3.5", "upright line"),
        ("0,0 1,.5 1.1,1.5", "flag downward"),
        (".6,0 0,-.6 -.8,0 0,.6 .7,0 .3,-.4", "hollow head"),
        ("1,-1 -1,-1 -1,1 1,1", "left arc"),
    ],
)
def test_the_stroke_recogniser_names_primitives(shape, name):
    assert primitive_recogniser().name(trace(shape, np.random.default_rng(0), 0.02)[0]) == name


def test_a_chain_code_counts_directions_anticlockwise_from_the_right():
    assert chain_code(line((0, 0), (2, 0), (2, -2), (0, -2), (0, 0))).tolist() == [0] * 6 + [2] * 6 + [4] * 6 + [6] * 6


POINTS = st.lists(st.tuples(st.floats(-9, 9, width=32), st.floats(-9, 9, width=32)), min_size=1, max_size=6)


@given(st.lists(POINTS, min_size=1, max_size=8))
def test_any_strokes_are_grouped_once_each_and_can_be_engraved(points):
    strokes = [line(*each) for each in points]
    assert sorted(index for piece in spectral_pieces(strokes) for index in piece) == list(range(len(strokes)))
    melody = read(strokes)
    used = [index for sign in melody.signs for index in sign.strokes]
    assert len(used) == len(set(used))
    assert "<svg" in melody.to_svg()


def test_a_stray_accidental_and_bars_of_the_wrong_length_are_remarked_on():
    names = [
        "3/4 time",
        "quarter note",
        "bar line",
        "whole note",
        "bar line",
        "half note",
        "sharp",
        "bar line",
        "half note",
    ]
    melody = Melody(tuple(Sign(name, (at,), 3 * at, 3 * at + 1, 0) for at, name in enumerate(names)), "")
    assert melody.to_json()["remarks"] == [
        "Bar 2 is too long for 3/4 time.",
        "Bar 3: the sharp is left out, since no note follows at its height.",
        "Bar 3 is too short for 3/4 time.",
    ]


def test_the_tempo_reaches_the_midi_file():
    a_second_a_beat = bytes([0xFF, 0x51, 3]) + (10**6).to_bytes(3)
    assert a_second_a_beat in read_melody(sample_strokes(), MIDDLE_LINES, 1).to_midi(60)
