"""The rules for names, colours and keys."""

import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import staffroom
from staffroom import StaffroomError, Workspace
from staffroom.core.music.vocabulary import FURTHER, STANDARD
from staffroom.core.workspace.classes import changes, naming

OWN = changes.renamed(changes.including(STANDARD, ["brevis", "long", "g_clef"]), "brevis", "breve")


@pytest.mark.parametrize(
    ("change", "arguments", "message"),
    [
        (changes.added, ["Double Sharp"], "already a class 'double_sharp'"),
        (changes.added, ["Brevis"], "former name of 'breve'"),
        (changes.added, ["Accidentals"], "means something else"),
        (changes.added, ["note heads"], "means something else"),
        (changes.added, ["no symbol"], "means something else"),
        (changes.added, [" _\u200b"], "needs a name"),
        (changes.added, ["a\0b"], "cannot be shown"),
        (changes.added, ["a\ud800"], "cannot be shown"),
        (changes.added, ["a" * 101], "at most 100"),
        (changes.added, ["minim", "red"], "hexadecimal"),
        (changes.added, ["minim", None, "A"], "cannot choose a class"),
        (changes.added, ["minim", None, "1"], "already chooses 'sharp'"),
        (changes.renamed, ["sharp", "diesis"], "cannot be renamed"),
        (changes.renamed, ["long", "BREVE"], "already a class"),
        (changes.renamed, ["brevis", "minim"], "now belong to 'breve'"),
        (changes.renamed, ["g_clef", "f_clef"], "another shipped class"),
        (changes.merged, ["flat", "long"], "cannot be merged"),
        (changes.merged, ["long", "long"], "into itself"),
        (changes.merged, ["long", "minim"], "no class 'minim'"),
        (changes.retired, [OWN.names], "at least one class"),
    ],
)
def test_a_change_that_would_confuse_two_classes_is_refused(change, arguments, message):
    with pytest.raises(StaffroomError, match=message):
        change(OWN, *arguments)


def test_a_class_can_take_back_a_former_name():
    sign = changes.renamed(OWN, "breve", "brevis")["brevis"]
    assert (sign.kind, sign.former_names) == ("brevis", ("breve",))


def test_a_shipped_name_brings_the_shipped_class():
    assert changes.added(OWN, "Bar line")["bar_line"].mung_name == FURTHER["bar_line"].mung_name
    assert changes.renamed(OWN, "long", "F clef").recognise("bassClef") == "f_clef"


def test_imports_recognise_former_names_and_prefer_a_class_of_that_very_name():
    vocabulary = changes.added(changes.merged(OWN, "g_clef", "long"), "noteheadDiamond (.*")
    names = ["Brevis", "trebleClef", "noteheadDiamond (.*", "noteheadHalf"]
    assert list(map(vocabulary.recognise, names)) == ["breve", "long", "noteheadDiamond (.*", "note_head"]


def test_a_retired_class_gives_up_its_key_only_when_another_takes_it():
    vocabulary = changes.restyled(changes.retired(OWN, ["sharp", "flat"]), "long", key="1")
    restored = changes.retired(vocabulary, ["sharp", "flat"], retire=False)
    assert [restored[name].key for name in ("long", "sharp", "flat")] == ["1", "", "2"]


def test_no_class_can_take_a_key_of_the_review():
    script = next(Path(staffroom.__file__).parent.glob("dashboard/components/review/**/keys.js"))
    own_keys = set(re.findall(r'[{,] (\w): "', script.read_text(encoding="utf-8")))
    assert {"a", "0"} <= own_keys
    assert not own_keys & set(naming.KEYS)


def test_changes_from_several_programs_add_up(workspace):
    others = [Workspace(workspace.folder) for _ in range(4)]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda other, name: other.classes.add(name), others, "abcd"))
    assert workspace.vocabulary.names[:6] == STANDARD.names
    assert sorted(workspace.vocabulary.names[6:]) == list("abcd")
    assert sorted(sign.key for sign in workspace.vocabulary) == ["", *"123456789"]


def test_a_refused_change_stores_no_part_of_itself(workspace):
    before = workspace.classes.add("breve")
    with pytest.raises(StaffroomError):
        workspace.classes.change("breve", new_name="flat", colour="#000000")
    assert workspace.vocabulary["breve"] == before
