"""A MuNG file returns as it came, but for what people have changed."""

from dataclasses import replace

import pytest
from lxml import etree
from mung.io import read_nodes_from_file

from staffroom import Workspace
from staffroom.core.annotation.edits import Edit
from staffroom.core.scores.symbols import Box, Symbol
from staffroom.core.workspace.review.page_log import PageLog
from staffroom.core.workspace.storage.backup import back_up
from tests.core.workspace.exchange.test_foreign_labels import picture

NAME = "CVC-MUSCIMA_W-07_N-03_D-ideal"
ROOT = {"dataset": "MUSCIMA-pp_2.0", "document": NAME, "editor": "Anna"}
# By id, a node's class, its left side and its outlinks. The last two lie over the edge, and on another head.
NODES = {
    3: ("noteheadHalf", 40, [5, 8, 9]),
    5: ("accidentalSharp", 30, []),
    8: ("stem", 45, []),
    9: ("flag16thUp", 50, []),
    10: ("noteheadFullSmall", 80, [8, 30]),
    12: ("keySignature", 10, [13]),
    13: ("accidentalFlat", 10, []),
    14: ("accidentalNatural", 120, []),
    20: ("gClef", 198, []),
    30: ("noteheadFull", 80, []),
}


def graph(nodes=NODES):
    root = etree.Element("Nodes", ROOT)
    for number, (name, left, outlinks) in nodes.items():
        node = etree.SubElement(root, "Node")
        inlinks = [other for other, (*_, links) in nodes.items() if number in links]
        parts = {"Id": number, "ClassName": name, "Top": 20, "Left": left, "Width": 4, "Height": 10}
        parts["Mask"] = f"0:{number} 1:{40 - number}"
        parts |= {tag: " ".join(map(str, ids)) for tag, ids in (("Inlinks", inlinks), ("Outlinks", outlinks)) if ids}
        for tag, text in parts.items():
            etree.SubElement(node, tag).text = str(text)
        if number == 10:
            data = etree.SubElement(node, "Data")
            etree.SubElement(data, "DataItem", key="pitch_step", type="str").text = "F"
            etree.SubElement(data, "DataItem", key="precedence_inlinks", type="list[int]").text = "3"
    return etree.tostring(root, encoding="unicode")


def read(file):
    return {
        node.id: {
            "name": node.class_name,
            "box": node.bounding_box,
            "mask": None if node.mask is None else node.mask.tolist(),
            "in": node.inlinks,
            "out": node.outlinks,
            "data": node.data or {},
        }
        for node in read_nodes_from_file(str(file))
    }


@pytest.fixture
def file(tmp_path):
    (tmp_path / "set").mkdir()
    (tmp_path / "set" / f"{NAME}.png").write_bytes(picture("page"))
    (file := tmp_path / "set" / f"{NAME}.xml").write_text(graph())
    return file


@pytest.fixture
def exported(tmp_path):
    def exported(workspace, **options):
        folder = tmp_path / f"export {len(list(tmp_path.iterdir()))}"
        workspace.export_labels(folder, "mung", **options)
        [exported.file] = folder.rglob("*.xml")
        return read(exported.file)

    return exported


def at(workspace, left):
    [symbol] = [
        each.symbol for each in workspace.labels.current(workspace.library.first()) if each.symbol.box.x == left
    ]
    return symbol


def decide(workspace, symbol, state="accepted", **changes):
    workspace.labels.record(workspace.library.first(), [Edit(replace(symbol, **changes), state)], "Anna")


@pytest.mark.parametrize("new_classes", [False, True])
def test_every_node_returns_after_two_imports_a_backup_and_a_second_workspace(
    workspace, file, exported, tmp_path, new_classes
):
    report = workspace.import_labels(file, new_classes=new_classes)
    assert (report.new_classes, report.carried) == ((["g_clef", "flag", "stem"], 0) if new_classes else ([], 3))
    assert workspace.import_labels(file, new_classes=new_classes).added == 0
    back_up(workspace.folder, tmp_path / "copy")
    assert exported(Workspace(tmp_path / "copy")) == read(file)
    assert etree.parse(exported.file).getroot().attrib == ROOT
    assert exported.file.parent.parent.name.startswith("export")
    (other := Workspace(tmp_path / "other")).import_labels(exported.file.parent.parent)
    assert exported(other) == read(file)


def test_each_decision_changes_only_what_it_is_about(workspace, file, exported):
    workspace.import_labels(file)
    expected = read(file)

    decide(workspace, at(workspace, 30), box=Box(31, 20, 4, 10))
    expected[5] |= {"box": (20, 31, 30, 35), "mask": None}
    decide(workspace, at(workspace, 120), label="double_flat")
    expected[14]["name"] = "accidentalDoubleFlat"
    decide(workspace, at(workspace, 40), shape="whole")
    expected[3]["name"] = "noteheadWhole"
    assert exported(workspace) == expected

    decide(workspace, at(workspace, 31), note_head=at(workspace, 80).id)
    expected[3]["out"], expected[5]["in"], expected[10]["out"] = [8, 9], [10], [8, 30, 5]
    decide(workspace, at(workspace, 10), key_signature=False)
    expected[12]["out"], expected[13]["in"] = [], []
    assert exported(workspace) == expected

    decide(workspace, at(workspace, 40), "rejected")
    del expected[3], expected[10]["data"]["precedence_inlinks"]
    expected[8]["in"], expected[9]["in"] = [10], []
    workspace.import_labels(file)
    assert exported(workspace) == expected

    decide(workspace, Symbol(2**33, "sharp", Box(15, 22, 4, 10), key_signature=True))
    nodes = exported(workspace)
    assert (nodes[12]["out"], nodes[31]["name"], nodes[31]["in"]) == ([31], "accidentalSharp", [12])


def test_carried_nodes_become_boxes_of_a_later_class_and_outlive_changes_to_it(workspace, file, exported):
    workspace.import_labels(file)
    for name in ("stem", "flag", "custos"):
        workspace.classes.add(name)
    assert (at(workspace, 45).label, at(workspace, 50).label) == ("stem", "flag")
    assert workspace.overview.progress()[0].complete == {"note_heads", "accidentals", "stem", "flag"}
    workspace.classes.rename("flag", "Fähnchen")
    workspace.classes.retire("stem", "note_head")
    assert exported(workspace) == read(file)
    workspace.classes.restore("stem", "note_head")
    workspace.classes.merge("stem", "custos")
    assert workspace.import_labels(file, new_classes=True).new_classes == ["g_clef"]
    expected = read(file)
    expected[8]["name"] = "custos"
    assert exported(workspace) == expected


def test_a_class_that_was_retired_during_the_import_gets_its_boxes_and_links(workspace, file, exported):
    workspace.classes.retire("note_head")
    assert workspace.import_labels(file, new_classes=True).skipped["retired class 'noteheadHalf'"] == 1
    workspace.classes.restore("note_head")
    assert at(workspace, 30).note_head == at(workspace, 40).id
    assert exported(workspace) == read(file)


def test_a_models_proposals_leave_the_nodes_alone(workspace, file, exported):
    file.write_text(graph().replace("MUSCIMA-pp", "mine"))
    [page] = workspace.library.add(file.with_suffix(".png"))
    proposed = [
        Symbol(0, "note_head", Box(41, 20, 4, 10), 0.9, shape="black"),
        Symbol(1, "note_head", Box(130, 20, 4, 10), 0.9, shape="half"),
        Symbol(2, "natural", Box(120, 21, 4, 10), 0.9, note_head=1),
    ]
    with workspace.database.writing() as connection:
        PageLog(connection, page.id, workspace.vocabulary).add_run({"model": "test", "staves": []}, proposed, {})
    workspace.import_labels(file)
    assert exported(workspace) == read(file)
    nodes = exported(workspace, proposals=True)
    unchecked = nodes.pop(31)
    assert (unchecked["name"], unchecked["data"], nodes) == (
        "noteheadHalf",
        {"staffroom_state": "proposed"},
        read(file),
    )


def test_a_second_file_for_the_page_revises_nodes_and_takes_none_away(workspace, file, exported):
    workspace.import_labels(file)
    expected = read(file)
    file.write_text(graph({8: ("stem", 48, []), 9: ("slur", 150, [])}))
    workspace.import_labels(file)
    nodes = exported(workspace)
    assert sorted(node["name"] for node in nodes.values()) == sorted(["slur", *(name for name, *_ in NODES.values())])
    assert (nodes[8]["box"][1], nodes[8]["in"], nodes[10]) == (48, [3, 10], expected[10])
    assert [nodes[number]["name"] for number in nodes[3]["out"]] == ["accidentalSharp", "stem", "flag16thUp"]


def test_the_first_version_returns_in_the_second_with_its_own_names(workspace, file, exported):
    text = graph().replace("noteheadHalf", "notehead-empty")
    file.write_text(text)
    expected = read(file)
    for new, old in (("Nodes", "CropObjectList"), ("Node>", "CropObject>"), ("ClassName", "MLClassName")):
        text = text.replace(new, old)
    file.write_text(text)
    workspace.import_labels(file)
    assert exported(workspace) == expected


def test_a_faulty_node_of_another_class_stays_a_node(workspace, file, tmp_path):
    file.write_text(graph().replace("<Left>45</Left>", "<Left>somewhere</Left>"))
    workspace.import_labels(file)
    workspace.classes.add("stem")
    workspace.export_labels(tmp_path / "out", "mung")
    assert "somewhere" in next((tmp_path / "out").rglob("*.xml")).read_text()
