"""Label files as other tools and people leave them: each is read rightly, or refused with its cause."""

import json
import re
import zipfile
import zlib
from pathlib import Path

import numpy as np
import pytest

from staffroom import StaffroomError
from tests.helpers import encoded

BOX = (40, 20, 10, 30)
ROW = "0 0.225 0.35 0.05 0.3\n"
"""That box in YOLO, on an image of 200 by 100."""
HEADER = "file,label,x,y,width,height"
IMAGE = None
"""Stands for an image that is like no other."""


def coco(*names, size=(200, 100), bbox=BOX, **more):
    images = [{"id": n, "file_name": name, "width": size[0], "height": size[1]} for n, name in enumerate(names)]
    annotations = [{"image_id": n, "category_id": 1, "bbox": bbox, **more} for n in range(len(names))]
    return json.dumps({"images": images, "annotations": annotations, "categories": [{"id": 1, "name": "sharp"}]})


def deepscores(*names, size=(200, 100)):
    images = [{"id": n, "filename": name, "width": size[0], "height": size[1]} for n, name in enumerate(names)]
    boxes = {n: {"a_bbox": [40, 20, 50, 50], "cat_id": ["9", "1", None], "img_id": str(n)} for n in range(len(names))}
    classes = {
        "1": {"name": "keySharp", "annotation_set": "deepscores"},
        "9": {"name": "accidentalSharp", "annotation_set": "muscima++"},
    }
    return json.dumps({"images": images, "annotations": boxes, "categories": classes})


def tasks(*names, sizes=((200, 100),), rotation=0):
    value = {"x": 20, "y": 20, "width": 5, "height": 30, "rotation": rotation, "rectanglelabels": ["sharp"]}
    regions = [{"type": "rectanglelabels", "original_width": w, "original_height": h, "value": value} for w, h in sizes]
    return json.dumps([{"data": {"image": name}, "annotations": [{"result": regions}]} for name in names])


def table(*names):
    return "\n".join([HEADER, *(f"{name},sharp,40,20,10,30" for name in names)])


def mung(name="accidentalSharp", more=""):
    box = "<Top>20</Top><Left>40</Left><Width>10</Width><Height>30</Height>"
    return f"<Nodes><Node><Id>0</Id><ClassName>{name}</ClassName>{box}{more}</Node></Nodes>"


def picture(name):
    pixels = np.full((100, 200), 255, np.uint8)
    pixels[-1, :4] = list(zlib.crc32(name.encode()).to_bytes(4))
    return encoded(pixels, "PNG")


@pytest.fixture
def write(tmp_path):
    def write(files):
        for name, content in files.items():
            (file := tmp_path / "set" / name).parent.mkdir(parents=True, exist_ok=True)
            content = picture(name) if content is IMAGE else content
            file.write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / "set"

    return write


def symbols(workspace):
    return [label.symbol for page in workspace.library.pages() for label in workspace.labels.current(page)]


def boxes_by_image(workspace, names):
    """The boxes of each page, under the name of the image that it shows."""
    name_of = {picture(name): name for name in names}
    return {
        name_of[workspace.library.path_of(page.file).read_bytes()]: [
            (label.symbol.label, label.symbol.box) for label in workspace.labels.current(page)
        ]
        for page in workspace.library.pages()
    }


CLASSES = {"classes.txt": "sharp\nflat\n"}
YOLO = {"labels/p.txt": ROW, "images/p.png": IMAGE}
OF_MANY_IMAGES = {"coco.json": coco, "deep.json": deepscores, "studio.json": tasks, "boxes.csv": table}

# In each, the last image has a namesake.
NAMESAKES = {
    "yolo subsets": {
        **CLASSES,
        **dict.fromkeys(["labels/train/p.txt", "labels/val/p.txt"], ROW),
        **dict.fromkeys(["images/train/p.png", "images/val/p.png"]),
    },
    "yolo books": {
        **CLASSES,
        **dict.fromkeys(["a/labels/p.txt", "b/labels/p.txt"], ROW),
        **dict.fromkeys(["a/images/p.png", "b/images/p.png"]),
    },
    "yolo in one folder": {**CLASSES, "a/p.txt": ROW, "b/p.txt": ROW, "a/p.png": IMAGE, "b/p.png": IMAGE},
    "yolo with two suffixes": {**CLASSES, "p.txt": ROW, "p.tif.txt": ROW, "p.png": IMAGE, "p.tif.png": IMAGE},
    "mung": {"a/p.xml": mung(), "b/p.xml": mung(), "a/p.png": IMAGE, "b/p.png": IMAGE},
    "mung studio": {
        **dict.fromkeys(["a/mung.xml", "a/backups/2026-05-01.xml", "b/mung.xml"], mung()),
        **dict.fromkeys(["a/image.jpg", "b/image.jpg"]),
    },
    "cvat subsets": {
        **dict.fromkeys(["annotations/instances_one.json", "annotations/instances_two.json"], coco("p.png")),
        **dict.fromkeys(["images/one/p.png", "images/two/p.png"]),
    },
    "common folders": {"coco.json": coco("scans/p.png", "pages/p.png"), "scans/p.png": IMAGE, "pages/p.png": IMAGE},
    "two suffixes": {"coco.json": coco("p.jpg", "p.png"), "p.jpg": IMAGE, "p.png": IMAGE},
    **{
        f"{name} with folders": {name: content("a/p.png", "b/p.png"), "a/p.png": IMAGE, "b/p.png": IMAGE}
        for name, content in OF_MANY_IMAGES.items()
    },
    **{
        f"{name} in each folder": {
            **dict.fromkeys([f"a/{name}", f"b/{name}"], content("p.png")),
            **dict.fromkeys(["a/p.png", "b/p.png"]),
        }
        for name, content in OF_MANY_IMAGES.items()
    },
}


@pytest.mark.parametrize("files", NAMESAKES.values(), ids=NAMESAKES)
def test_labels_go_to_their_own_image_and_never_to_its_namesake(workspace, write, files):
    images = [name for name, content in files.items() if content is IMAGE]
    without_one = {name: content for name, content in files.items() if name != images[-1]}
    with pytest.raises(StaffroomError, match=r"not found|only one was found"):
        workspace.import_labels(write(without_one))
    assert workspace.library.pages() == []

    workspace.import_labels(write(files))
    assert boxes_by_image(workspace, images) == {name: [("sharp", BOX)] for name in images}


ONLY_A_NAMESAKE = {
    "of another subset": {**CLASSES, "labels/val/p.txt": ROW, "images/train/p.png": IMAGE},
    "of another book": {**CLASSES, "labels/bach/p.txt": ROW, "images/byrd/p.png": IMAGE},
    "of a table's other subset": {"val_labels.csv": table("p.png"), "train/p.png": IMAGE},
    "in another folder than stated": {"coco.json": coco("bach/p.png"), "byrd/p.png": IMAGE},
    "outside the stated folder": {"coco.json": coco("bach/p.png"), "bach/q.png": IMAGE, "p.png": IMAGE},
    "among the pages": {"coco.json": coco("q.png", "p.png"), "images/q.png": IMAGE},
    "for two folders": {"bach/p.xml": mung(), "byrd/p.xml": mung()},
}


@pytest.mark.parametrize("files", ONLY_A_NAMESAKE.values(), ids=ONLY_A_NAMESAKE)
def test_a_namesake_without_labels_is_not_taken_either(workspace, write, files):
    workspace.library.add_upload("p.png", picture("an earlier page"))
    with pytest.raises(StaffroomError, match=r"not found|only one was found"):
        workspace.import_labels(write(files))
    assert symbols(workspace) == []


CORNERS = "filename,width,height,class,xmin,ymin,xmax,ymax\np.png"
READ = {
    "a yaml of any name": {**YOLO, "music.yaml": "path: .\nnames:\n  0: sharp\n  1: no", "args.yaml": "epochs: 3"},
    "lists that agree": {**YOLO, "labels/classes.txt": "♯\n\n", "data.yaml": "names: [accidentalSharp, flat]"},
    "strays": {
        **YOLO,
        **CLASSES,
        "labels/README.txt": "Checked in May.",
        "labels/about them.txt": "By Anna, 2026",
        "train.txt": "images/p.png",
        "class counts.csv": "class,count\nsharp,1",
        "settings.json": "// for the editor\n{}",
    },
    "deep folders": {**CLASSES, "labels/a/b/c/d/p.txt": ROW, "images/a/b/c/d/p.png": IMAGE},
    "an image named test": {**CLASSES, "labels/test.txt": ROW, "images/test.png": IMAGE},
    "yolo named with the suffix": {**CLASSES, "labels/p.png.txt": ROW, "images/p.png": IMAGE},
    "yolo by corners": {**YOLO, **CLASSES, "labels/p.txt": "0 0.225 0.2 0.25 0.35 0.225 0.5 0.2 0.35"},
    "yolo from notepad": {**YOLO, "classes.txt": "sharp".encode("utf-16"), "labels/p.txt": ROW.encode("utf-16")},
    "a folder that was renamed": {"coco.json": coco("C:\\Anna\\bach\\p.png"), "images/p.png": IMAGE},
    "labels and scans apart": {"from Anna/p.xml": mung(), "Bach/p.png": IMAGE},
    "turned in cvat": {"a.json": coco("p.png", bbox=[30, 30, 30, 10], attributes={"rotation": 90}), "p.png": IMAGE},
    "ids as decimals": {"a.json": coco("p.png", category_id=1.0), "p.png": IMAGE},
    "a row without a box": {"a.csv": table("p.png") + "\np.png,,,,,", "p.png": IMAGE},
    "only a width": {"a.json": coco("p.png", size=(400, None), bbox=[80, 40, 20, 60]), "p.png": IMAGE},
    "only a height": {"a.json": coco("p.png", size=(0, "200"), bbox=[80, 40, 20, 60]), "p.png": IMAGE},
    "a size beside corners": {"a.csv": f"{CORNERS},400,200,sharp,80,40,100,100", "p.png": IMAGE},
    "the box's size beside corners": {"a.csv": f"{CORNERS},10,30,sharp,40,20,50,50", "p.png": IMAGE},
    "a size in its own columns": {
        "a.csv": f"{HEADER},Image Width,img_h\np.png,sharp,20,10,5,15,100,50",
        "p.png": IMAGE,
    },
    "a size with thousands": {"a.csv": f'{CORNERS},"2.000,0",1 000,sharp,400,200,500,500', "p.png": IMAGE},
    "a size in one region": {"a.json": tasks("p.png", sizes=[(None, None), (400, 200)]), "p.png": IMAGE},
}


@pytest.mark.parametrize("files", READ.values(), ids=READ)
def test_what_other_tools_write_is_read(workspace, write, files):
    workspace.import_labels(write(files))
    assert [(symbol.label, symbol.box) for symbol in symbols(workspace)] == [("sharp", BOX)]


@pytest.mark.parametrize("start", ["music.yaml", "labels", "labels/a/b/c", "labels/a/b/c/p.txt", "boxes.csv"])
def test_any_part_of_a_data_set_finds_the_rest(workspace, write, start):
    files = {"music.yaml": "names: [sharp]", "labels/a/b/c/p.txt": ROW, "images/a/b/c/p.png": IMAGE}
    if start == "boxes.csv":
        files = {start: table("Bach/1/p.png"), "Bach/1/p.png": IMAGE}
    assert workspace.import_labels(write(files) / start).added == 1


def test_a_list_above_a_data_set_counts_only_for_its_subsets(workspace, write):
    folder = write({**CLASSES, **{f"{part}/{name}": YOLO[name] for part in ("valid", "bach") for name in YOLO}})
    assert workspace.import_labels(folder / "valid").added == 1
    with pytest.raises(StaffroomError, match="mean nothing without"):
        workspace.import_labels(folder / "bach")


@pytest.mark.parametrize(
    ("name", "encoding", "delimiter", "line_end", "first_line", "file"),
    [
        ("Sévère – año", "cp1252", ";", "\r\n", "", "a.csv"),
        ("Étude", "utf-8-sig", ";", "\r\n", "sep=;\r\n", "a.csv"),
        ("Étude", "utf-16", "\t", "\r\n", "", "a.txt"),
        ("Étude", "mac_roman", ";", "\r", "", "a.csv"),
        ("Étude", "cp850", "\t", "\r\n", "", "a.txt"),
        ("Dvořák", "cp1250", ";", "\r\n", "", "a.csv"),
        ("Этюд", "cp1251", ";", "\r\n", "", "a.csv"),
        ("表紙", "cp932", ";", "\r\n", "", "a.csv"),
    ],
)
def test_whatever_a_spreadsheet_saves_is_read(workspace, write, name, encoding, delimiter, line_end, first_line, file):
    rows = [HEADER.split(","), [f"{name}.png", "sharp", "40,0", "20,0", "10,0", "30,0"]]
    text = first_line + "".join(delimiter.join(row) + line_end for row in rows)
    workspace.import_labels(write({file: text.encode(encoding), f"{name}.png": IMAGE, "Вальс.png": IMAGE}))
    assert (workspace.library.first().name, symbols(workspace)[0].box) == (f"{name}.png", BOX)


@pytest.mark.parametrize(("name", "code_page"), [("Prélude ø", "cp850"), ("Dvořák", "cp852"), ("Этюд", "cp866")])
def test_a_zip_from_windows_keeps_its_names(workspace, tmp_path, name, code_page):
    stand_in = "x" * len(name)
    with zipfile.ZipFile(file := tmp_path / "set.zip", "w") as archive:
        archive.writestr("set\\a.json", coco(f"{name}.png"))
        archive.writestr(f"set\\{stand_in}.png", picture(name))
    file.write_bytes(file.read_bytes().replace(f"{stand_in}.png".encode(), f"{name}.png".encode(code_page)))
    assert workspace.import_labels(file).added == 1
    assert workspace.library.first().name == f"{name}.png"


def test_deepscores_and_the_first_mung_keep_their_links(workspace, write):
    nodes = [("notehead-full", 1), ("sharp", ""), ("key_signature", 3), ("double_flat", "")]
    first_mung = "".join(
        f"<CropObject><Id>{n}</Id><MLClassName>{name}</MLClassName><Top>9</Top><Left>{20 * n}</Left>"
        f"<Width>9</Width><Height>9</Height><Outlinks>{link}</Outlinks></CropObject>"
        for n, (name, link) in enumerate(nodes)
    )
    files = {"a.xml": f"<CropObjectList><CropObjects>{first_mung}</CropObjects></CropObjectList>", "a.png": IMAGE}
    assert workspace.import_labels(write({**files, "b.json": deepscores("b.png"), "b.png": IMAGE})).skipped == {}
    head, *signs = symbols(workspace)
    links = [(sign.label, sign.note_head, sign.key_signature) for sign in signs]
    assert links == [("sharp", head.id, False), ("double_flat", None, True), ("sharp", None, True)]


def test_a_muscima_file_takes_the_page_beside_it_only_if_its_symbols_are_there(workspace, write):
    pixels = np.zeros((100, 200), np.uint8)
    pixels[20:50, 40:50] = 255
    labels = {"CVC-MUSCIMA_W-07_N-03_D-ideal.xml": mung(more="<Mask>0:1 1:299</Mask>")}
    with pytest.raises(StaffroomError, match="another writer's page"):
        workspace.import_labels(write({**labels, "p003.png": encoded(pixels[:, ::-1], "PNG")}))
    assert workspace.import_labels(write({**labels, "p003.png": encoded(pixels, "PNG")})).added == 1
    assert workspace.library.first().name == "CVC-MUSCIMA_W-07_N-03_D-ideal.png"


REFUSED = {
    r"classes\.txt: class 0 is 'sharp' here, but 'flat' in .*data\.yaml": {**CLASSES, "data.yaml": "names: [flat]"},
    r"labels.obj\.names: class 1 is 'clef' here, but 'flat' in .*classes": {**CLASSES, "labels/obj.names": "♯\nclef"},
    "line 2 is blank": {"classes.txt": "flat\n\nsharp"},
    "line 1 is blank": {"classes.txt": "\nsharp"},
    "'names' should list the classes": {"data.yaml": "names: sharp"},
    "YAML is damaged at line 2": {"data.yaml": "names: [sharp\nnc: 1"},
    "line 1: expected a class's number": {**CLASSES, "labels/p.txt": "see the other file"},
    "no score from 0 to 1": {**CLASSES, "labels/p.txt": "0 0.5 0.5 0.1 0.1 45"},
    "annotation 1 has an angle": {"a.json": coco("p.png", rotation=30)},
    "line 2: the box has an angle": {"a.csv": f"{HEADER},angle\np.png,sharp,40,20,10,30,15"},
    "is turned, but the image's size is not given": {"a.json": tasks("p.png", sizes=[(None, None)], rotation=9)},
    "images of 200 × 100 and 100 × 200": {"a.json": tasks("p.png", sizes=[(200, 100), (100, 200)])},
    "boxes are for 100 × 200": {"a.csv": f"{CORNERS},100,200,sharp,40,20,50,50"},
    "boxes are for 300 × 100": {"a.json": deepscores("p.png", size=(300, 100))},
    "'annotations', entry 1, 'bbox', entry 2 should be a number": {"a.json": coco("p.png", bbox=[1, None, 1, 1])},
    "'images', entry 1, 'file_name' is missing": {"a.json": coco("p.png").replace("file_name", "name")},
    "cut off or damaged at line 1, column 13": {"a.json": '{"images": ['},
    "<Top> of the node at line 1 is missing or not a number": {"p.xml": mung().replace("20", "twenty")},
    "XML is cut off or damaged at line 1": {"p.xml": mung()[:-3]},
    "save its sheet as CSV": {"labels.xlsx": b"PK"},
}


@pytest.mark.parametrize("message", REFUSED)
def test_what_is_in_doubt_is_refused_in_plain_words(workspace, write, message):
    files = REFUSED[message]
    is_yolo = any(Path(name).suffix in (".txt", ".yaml") for name in files)
    with pytest.raises(StaffroomError) as refusal:
        workspace.import_labels(write({**(YOLO if is_yolo else {"p.png": IMAGE}), **files}))
    assert re.search(message, str(refusal.value))
    assert workspace.library.pages() == []
