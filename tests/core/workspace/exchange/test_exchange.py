import json
import zipfile
from contextlib import nullcontext
from dataclasses import replace

import numpy as np
import pytest
from mung.io import read_nodes_from_file
from PIL import Image
from pycocotools.coco import COCO

from staffroom import StaffroomError, Workspace
from staffroom.core.annotation.edits import Edit
from staffroom.core.annotation.formats.known import EXPORT_FORMATS
from staffroom.core.annotation.labels import VERIFIED
from staffroom.core.music.vocabulary import STANDARD
from tests.helpers import encoded, scan_pdf


@pytest.fixture
def other(tmp_path):
    return Workspace(tmp_path / "other")


def verified(workspace, links=True):
    found = []
    for page in workspace.library.pages():
        labels = {label.symbol.id: label for label in workspace.labels.current(page)}
        for symbol in (label.symbol for label in labels.values() if label.state in VERIFIED):
            head = labels[symbol.note_head].symbol.box if symbol.note_head in labels else ()
            found.append((symbol.label, symbol.box, *((head, symbol.key_signature) if links else ())))
    return sorted(found)


@pytest.mark.parametrize("target", ["folder", "set.zip"])
@pytest.mark.parametrize("name", EXPORT_FORMATS)
def test_a_complete_page_comes_back_whole_and_only_once(workspace, page, other, tmp_path, name, target):
    workspace.labels.complete(page, "Anna")
    workspace.export_labels(tmp_path / target, name)
    assert other.import_labels(tmp_path / target).skipped == {}
    assert verified(other, name != "yolo") == verified(workspace, name != "yolo")
    assert other.overview.progress()[0].complete == set(STANDARD.kinds)
    for each in (other, workspace):
        again = each.import_labels(tmp_path / target)
        assert (again.added, again.disputed, again.new_pages) == (0, 0, 0)


@pytest.mark.parametrize("name", EXPORT_FORMATS)
@pytest.mark.parametrize("proposals", [False, True])
def test_a_partly_reviewed_page_is_kept_apart_and_unchecked_boxes_stay_unchecked(
    workspace, page, other, tied, tmp_path, name, proposals
):
    workspace.labels.record(page, [Edit(tied[0], "accepted"), Edit(tied[1], "rejected"), Edit(tied[2], "unsure")], "A")
    workspace.export_labels(tmp_path / "out", name, proposals=proposals)
    assert [entry.name for entry in (tmp_path / "out").iterdir()] == ["partial"]
    other.import_labels(tmp_path / "out")
    assert verified(other, name != "yolo") == verified(workspace, name != "yolo")
    assert other.overview.progress()[0].complete == set()
    assert not {tied[1].box, tied[2].box} & {each.symbol.box for each in other.labels.current(other.library.first())}


def test_other_tools_read_the_exports(workspace, page, detection, tied, tmp_path):
    workspace.labels.complete(page, "Anna")
    for name in ("coco", "mung", "yolo"):
        workspace.export_labels(tmp_path / name, name)
    coco = COCO(tmp_path / "coco" / "annotations.json")
    assert [category["name"] for category in coco.loadCats([1, 2, 3, 4, 5, 6])] == list(STANDARD.names)
    assert [each["bbox"] for each in coco.loadAnns(coco.getAnnIds())] == [list(s.box) for s in detection.symbols]
    assert (tmp_path / "coco" / coco.imgs[1]["file_name"]).is_file()
    assert (tmp_path / "yolo" / "classes.txt").read_text().split() == list(STANDARD.names)
    nodes = {node.id: node for node in read_nodes_from_file(str(tmp_path / "mung" / "annotations" / "score.xml"))}
    assert all(nodes[symbol.id].inlinks == [symbol.note_head] for symbol in tied)
    assert {len(node.outlinks) for node in nodes.values() if node.class_name == "keySignature"} == {2}


def test_trainers_and_label_studio_find_what_they_expect_in_a_partial_export(workspace, page, other, tmp_path):
    for name in ("yolo", "label-studio"):
        workspace.export_labels(tmp_path / name, name, proposals=True)
    [task] = json.loads((tmp_path / "label-studio" / "partial" / "tasks.json").read_bytes())
    assert task["data"]["image"] == "/data/local-files/?d=partial/images/score.png"
    rows = (file := tmp_path / "yolo" / "partial" / "labels" / "score.txt").read_text().splitlines()
    assert {len(row.split()) for row in rows} == {5}
    # Someone sorts the rows, splits the set and corrects one class.
    file.unlink()
    (file.parent / "train").mkdir()
    (file.parent / "train" / file.name).write_text("\n".join(sorted(["5" + rows[0][1:], *rows[1:]])))
    report = other.import_labels(tmp_path / "yolo")
    assert (report.added, report.proposed) == (1, len(rows) - 1)


@pytest.mark.parametrize("name", EXPORT_FORMATS)
def test_a_name_with_two_suffixes_comes_back(workspace, other, score_file, tied, tmp_path, name):
    [page] = workspace.library.add(score_file, name="scan.tif.png")
    workspace.labels.record(page, [Edit(replace(tied[0], note_head=None), "accepted")], "Anna")
    workspace.export_labels(tmp_path / "out", name)
    assert other.import_labels(tmp_path / "out").added == 1
    assert other.library.first().name == "scan.tif.png"


def test_exported_images_show_pdf_pages_and_turned_photos_as_the_boxes_see_them(workspace, pixels, detection, tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    for name, content in [("a.pdf", scan_pdf(pixels)), ("../A-p001.png", encoded(np.rot90(pixels), "PNG", exif=exif))]:
        [page] = workspace.library.add_upload(name, content)
        workspace.labels.propose(page, detection)
        workspace.labels.complete(page, "Anna", ["accidentals"])
    workspace.export_labels(tmp_path / "out", "yolo")
    images = sorted((tmp_path / "out" / "accidentals-only" / "images").iterdir())
    assert [file.name for file in images] == ["A-p001-2.png", "a-p001.png"]
    assert all(np.array_equal(Image.open(file), pixels) for file in images)


def test_an_export_never_overwrites_and_keeps_formulas_out_of_spreadsheets(workspace, page, tmp_path):
    workspace.labels.complete(page, "=1+1")
    workspace.export_labels(tmp_path / "out", "csv")
    assert ",'=1+1," in (tmp_path / "out" / "labels.csv").read_text(encoding="utf-8")
    with pytest.raises(StaffroomError, match="never overwrites"):
        workspace.export_labels(tmp_path / "out", "coco")


def test_an_import_never_replaces_or_revives_a_decision(workspace, page, tied, tmp_path):
    workspace.labels.record(page, [Edit(symbol, "accepted") for symbol in tied[:2]], "Anna")
    workspace.export_labels(tmp_path / "out", "coco")
    workspace.labels.record(page, [Edit(tied[0], "rejected")], "Anna")
    assert workspace.import_labels(tmp_path / "out").known == 2
    (tmp_path / "theirs.csv").write_text("file,label,x,y,width,height\nscore.png,double flat,%d,%d,%d,%d" % tied[1].box)  # noqa: UP031
    assert [workspace.import_labels(tmp_path / "theirs.csv").disputed for _ in range(2)] == [1, 0]
    states = {label.symbol.id: label.state for label in workspace.labels.current(page)}
    assert (states[tied[0].id], states[tied[1].id]) == ("rejected", "disputed")


@pytest.fixture
def folder(tmp_path, blank_file):
    (folder := tmp_path / "set" / "images").mkdir(parents=True)
    (folder / "2ff262d5-Étude 1.png").write_bytes(blank_file.read_bytes())
    return folder.parent


LABEL_STUDIO_COCO = {
    "images": [{"id": 0, "width": 400, "height": 500, "file_name": "..\\..\\upload/1/2ff262d5-Étude 1.png"}],
    "categories": [{"id": 0, "name": "accidentalFlat"}, {"id": 1, "name": "other"}],
    "annotations": [{"id": n, "image_id": 0, "category_id": n, "bbox": [4, 10.0000001, 12, 25]} for n in (0, 1)],
}
FOREIGN = {
    "coco of a half-size copy": {"result.json": json.dumps(LABEL_STUDIO_COCO)},
    "yolo": {
        "data.yaml": "names: [other, Flat]",
        "labels/2ff262d5-Étude 1.txt": "1 0.025 0.045 0.03 0.05\r\n\r\n0 0.5 0.5 0.1 0.1\r\n",
    },
    "csv from a spreadsheet": {
        "a.csv": "\ufeffMy boxes;;\r\nFile; Label ;xmin;ymin;xmax;ymax\r\nE\u0301tude 1.PNG;♭;8,0;20;32;70\r\n;;;\r\n"
        "Étude 1.png;other;1;1;9;9\r\n"
    },
}


@pytest.mark.parametrize("files", FOREIGN.values(), ids=FOREIGN)
def test_classes_and_images_are_matched_by_name(workspace, folder, files):
    (folder / "labels").mkdir()
    for name, text in files.items():
        (folder / name).write_bytes(text.encode())
    report = workspace.import_labels(folder)
    assert verified(workspace, links=False) == [("flat", (8, 20, 24, 50))]
    assert (report.skipped, report.complete_pages) == ({"class 'other'": 1}, 0)


HEADER = "file,label,x,y,width,height\n"
BAD = {
    "z.json": ('{"images": [', "not valid JSON"),
    "y.json": (json.dumps({**LABEL_STUDIO_COCO, "categories": []}), "category that is not listed"),
    "x.json": (json.dumps(LABEL_STUDIO_COCO).replace("400", "500"), "boxes are for 500 × 500 pixels"),
    "z.csv": (HEADER + "absent.png,flat,1,1,5,5", "'absent.png' was not found"),
    "y.csv": (HEADER + "Étude 1.png,flat,1,one,5,5", "line 2: y is 'one'"),
    "x.csv": (HEADER + 'Étude 1.png,flat,"1,234",1,5,5', "may or may not be thousands"),
    "z.txt": ("0 0.5 0.5 0.1 0.1", "without classes.txt"),
    "z.xml": ('<!DOCTYPE Nodes [<!ENTITY e SYSTEM "good.csv">]><Nodes><Node><Id>&e;</Id></Node></Nodes>', "entities"),
}


@pytest.mark.parametrize("name", BAD)
def test_one_bad_file_imports_nothing(workspace, folder, name):
    (folder / "good.csv").write_text(HEADER + "Étude 1.png,flat,1,1,5,5", encoding="utf-8")
    (folder / name).write_text(BAD[name][0], encoding="utf-8")
    with pytest.raises(StaffroomError, match=f"{name}: .*{BAD[name][1]}"):
        workspace.import_labels(folder)
    assert workspace.library.pages() == []
    assert not (workspace.folder / "files").exists()


@pytest.mark.parametrize("member", ["../escaped.csv", "..\\escaped.csv", "/escaped.csv"])
def test_an_archive_cannot_write_outside_its_folder(workspace, tmp_path, member):
    with zipfile.ZipFile(tmp_path / "set.zip", "w") as archive:
        archive.writestr(member, HEADER)
    with pytest.raises(StaffroomError, match=r"^set\.zip: .*outside"):
        workspace.import_uploads([("set.zip", (tmp_path / "set.zip").read_bytes())])


def test_a_muscima_file_finds_its_page_by_the_layout(workspace, page, other, score_file, blank_file, tmp_path):
    workspace.labels.complete(page, "Anna")
    workspace.export_labels(tmp_path / "out", "mung")
    text = (tmp_path / "out" / "annotations" / "score.xml").read_text().replace("Staffroom", "MUSCIMA-pp_2.0")
    (labels := tmp_path / "CVC-MUSCIMA_W-07_N-03_D-ideal.xml").write_text(text)
    for folder, image in [("w-07/image", score_file), ("w-07/symbol", blank_file), ("w-08/image", blank_file)]:
        (tmp_path / "cvc" / "ideal" / folder).mkdir(parents=True)
        (tmp_path / "cvc" / "ideal" / folder / "p003.png").write_bytes(image.read_bytes())
    assert other.import_labels(labels, images=tmp_path / "cvc").complete_pages == 1
    assert other.library.pages() == [replace(page, name="CVC-MUSCIMA_W-07_N-03_D-ideal.png")]


@pytest.mark.parametrize(
    ("here", "named", "found"),
    [
        ("My Page (1).png", "1a2b3c4d-My_Page_1.png", True),
        ("20240101-001.png", "20240102-001.png", False),
        ("aaaaaaaa-001.png", "bbbbbbbb-001.png", False),
    ],
)
def test_only_label_studios_respelling_of_a_name_is_the_same_image(workspace, blank_file, tmp_path, here, named, found):
    workspace.library.add(blank_file, name=here)
    (tmp_path / "a.csv").write_text(f"{HEADER}{named},flat,1,1,5,5")
    with nullcontext() if found else pytest.raises(StaffroomError, match="was not found"):
        workspace.import_labels(tmp_path / "a.csv")
    assert len(verified(workspace)) == found


def test_a_missing_image_is_not_replaced_by_its_namesake(workspace, folder):
    (folder / "a.csv").write_text(f"{HEADER}a/Étude 1.png,flat,1,1,5,5\nb/Étude 1.png,flat,9,9,5,5", encoding="utf-8")
    with pytest.raises(StaffroomError, match="two images, but only one"):
        workspace.import_labels(folder)


def test_a_correction_in_label_studio_comes_back_to_its_pdf_page(workspace, pixels, detection, tied, tmp_path):
    [page] = workspace.library.add_upload("edition.pdf", scan_pdf(pixels))
    workspace.labels.propose(page, detection)
    workspace.export_labels(tmp_path / "out", "label-studio", proposals=True)
    (tmp_path / "out" / "partial" / "staffroom.manifest").unlink()
    tasks = json.loads((file := tmp_path / "out" / "partial" / "tasks.json").read_text())
    region = tasks[0]["annotations"][0]["result"][tied[0].id]
    region["origin"], region["value"]["rectanglelabels"] = "prediction-changed", ["double_flat"]
    file.write_text(json.dumps(tasks))
    assert workspace.import_labels(file).new_pages == 0
    assert verified(workspace, links=False) == [("double_flat", tied[0].box)]
