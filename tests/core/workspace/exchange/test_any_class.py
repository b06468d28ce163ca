"""Labels of any class go in and out, and no tool is told that an unknown class is absent."""

import json

import pytest
import yaml

from staffroom import StaffroomError, Workspace
from staffroom.core.annotation.edits import Edit, Mark
from staffroom.core.annotation.formats.known import EXPORT_FORMATS
from staffroom.core.music.vocabulary import STANDARD
from staffroom.core.scores.symbols import Box, Symbol
from tests.core.workspace.exchange.test_foreign_labels import picture

SIX = list(STANDARD.names)
ODD = ['a "b", c: d', "=1+1", "'=2", "none", "no", "17", "ヘ音記号", "<b>&%s", "key signature", "diamond notehead"]


def data_set(folder, names, image="p.png"):
    """A COCO file with one box for each name, and a category without any."""
    folder.mkdir()
    (folder / image).write_bytes(picture(image))
    content = {
        "images": [{"id": 1, "file_name": image}],
        "categories": [{"id": number, "name": name} for number, name in enumerate([*names, "without boxes"])],
        "annotations": [
            {"image_id": 1, "category_id": number, "bbox": [number % 40 * 5, number // 40 * 10, 4, 8]}
            for number in reversed(range(len(names)))
        ],
    }
    (folder / "a.json").write_text(json.dumps(content))
    return folder


def contents(workspace):
    return {
        each.page.name: (
            each.complete,
            {(label.symbol.label, label.symbol.box, label.state) for label in workspace.labels.current(each.page)},
        )
        for each in workspace.overview.progress()
    }


def add_page(workspace, name, boxes, complete):
    [page] = workspace.library.add_upload(f"{name}.png", picture(name))
    symbols = [Symbol(number, label, Box(5 * number, 50, 4, 8)) for number, label in enumerate(boxes)]
    workspace.labels.record(page, [*(Edit(each, "added") for each in symbols), *map(Mark, complete)], "Anna")


def test_unknown_names_are_reported_or_become_classes_with_the_shipped_ones_first(workspace, tmp_path):
    folder = data_set(tmp_path / "set", ["custos", "Custos", "rest8th", "gClef", "all", "noteheadHalf", "ligature"])
    report = workspace.import_labels(folder)
    assert (report.added, workspace.vocabulary) == (1, STANDARD)
    assert set(report.unknown_classes) == {"custos", "Custos", "rest8th", "gClef", "ligature"}
    report = workspace.import_labels(folder, new_classes=True, complete="named")
    assert report.new_classes == ["g_clef", "eighth_rest", "custos", "ligature"]
    assert (report.added, report.skipped, report.unknown_classes) == (5, {"class 'all'": 1}, [])
    assert workspace.overview.progress()[0].complete == {"note_heads", *report.new_classes}


def test_a_failed_import_leaves_no_class_behind(workspace, tmp_path):
    folder = data_set(tmp_path / "set", ["custos"])
    with pytest.raises(StaffroomError, match="not for 'clefs'"):
        workspace.import_labels(folder, new_classes=True, complete=["clefs"])
    assert (workspace.vocabulary, workspace.library.pages()) == (STANDARD, [])


def test_classes_may_be_added_during_an_import_but_not_changed(workspace, tmp_path):
    def at_the_end(change):
        return lambda done, total: done == total and change()

    folder = data_set(tmp_path / "set", ["custos"])
    workspace.import_labels(folder, new_classes=True, on_progress=at_the_end(lambda: workspace.classes.add("dot")))
    assert workspace.vocabulary.names[6:] == ("dot", "custos")
    merge = at_the_end(lambda: workspace.classes.merge("custos", "dot"))
    with pytest.raises(StaffroomError, match="Import again"):
        workspace.import_labels(data_set(tmp_path / "more", ["custos"], "q.png"), on_progress=merge)
    assert len(workspace.library.pages()) == 1


def test_many_and_odd_classes_and_their_completeness_survive_each_format(workspace, tmp_path):
    for name in ODD:
        workspace.classes.add(name)
    workspace.import_labels(
        data_set(tmp_path / "set", [*ODD, *(f"sign {number}" for number in range(190)), "flag"]),
        new_classes=True,
        complete="all",
    )
    workspace.classes.rename("flag", "Fähnchen")
    add_page(workspace, "some", ["17", "sharp"], ["17", "accidentals", "note_heads"])
    add_page(workspace, "empty", [], ["none"])
    add_page(workspace, "begun", ["no"], ["17"])
    for name in EXPORT_FORMATS:
        workspace.export_labels(tmp_path / name, name)
        other = Workspace(tmp_path / f"from {name}")
        assert other.import_labels(tmp_path / name, new_classes=True).skipped == {}, name
        assert contents(other) == contents(workspace), name
        assert other.vocabulary.colours == workspace.vocabulary.colours
    listed = yaml.safe_load((tmp_path / "yolo" / "data.yaml").read_bytes())["names"]
    assert list(listed.values())[:17] == [*SIX, "Fähnchen", *ODD]
    assert ",'=1+1," in (tmp_path / "csv" / "labels.csv").read_text(encoding="utf-8")
    assert "class 'diamond notehead'" in Workspace(tmp_path / "six").import_labels(tmp_path / "coco").skipped


def test_a_data_set_lists_only_the_classes_that_its_pages_are_complete_for(workspace, tmp_path):
    add_page(workspace, "earlier", ["sharp"], STANDARD.kinds)
    for name in ("ligature", "custos"):
        workspace.classes.add(name)
    add_page(workspace, "later", ["custos"], workspace.vocabulary.kinds)
    add_page(workspace, "custos", ["custos"], ["custos"])
    add_page(workspace, "headless", ["note_head"], ["accidentals", "custos"])
    add_page(workspace, "stray", ["ligature", "custos"], ["custos"])
    found = {
        each.folder: (
            [file.stem for file in (tmp_path / "out" / each.folder / "labels").iterdir()],
            (tmp_path / "out" / each.folder / "classes.txt").read_text().split(),
        )
        for each in workspace.export_labels(tmp_path / "out", "yolo")
    }
    assert found == {
        "": (["later"], [*SIX, "ligature", "custos"]),
        "some-classes/": (["earlier"], SIX),
        "some-classes-2/": (["custos"], [*(f"unused_{number}" for number in range(6)), "custos"]),
        "without-note-heads/": (["headless"], [*SIX, "custos"]),
        "partial/": (["stray"], [*SIX, "ligature", "custos"]),
    }
    [only] = workspace.export_labels(tmp_path / "custos", "coco", classes=["Custos"])
    assert (only.folder, only.pages, only.boxes, only.complete_for) == ("", 4, 3, ("custos",))
    categories = json.loads((tmp_path / "custos" / "annotations.json").read_bytes())["categories"]
    assert [(each["id"], each["name"]) for each in categories] == [(7, "custos")]


def test_an_export_vouches_for_no_class_that_it_lacked(workspace, tmp_path):
    workspace.classes.add("tie")
    workspace.classes.retire("double_flat")
    add_page(workspace, "page", ["tie"], workspace.vocabulary.kinds)
    workspace.export_labels(tmp_path / "out", "coco")
    other = Workspace(tmp_path / "other")
    for name in ("tie", "slur"):
        other.classes.add(name)
    other.classes.merge("tie", "slur")
    other.import_labels(tmp_path / "out")
    assert other.overview.progress()[0].complete == {"note_heads"}


@pytest.mark.parametrize("name", [name for name in EXPORT_FORMATS if name != "yolo"])
def test_a_note_heads_shape_comes_back(workspace, tmp_path, name):
    workspace.import_labels(data_set(tmp_path / "set", ["noteheadHalfOnLine", "noteheadWhole"]))
    workspace.export_labels(tmp_path / "out", name)
    (other := Workspace(tmp_path / "other")).import_labels(tmp_path / "out")
    assert {label.symbol.shape for label in other.labels.current(other.library.first())} == {"half", "whole"}
