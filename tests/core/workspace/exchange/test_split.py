"""A split keeps each document in one set."""

import zlib
from collections import Counter
from pathlib import Path

import cv2
import numpy as np
import pytest
import yaml
from PIL import Image

from staffroom import StaffroomError, Workspace
from staffroom.core.annotation.formats.known import EXPORT_FORMATS
from staffroom.core.annotation.splitting import deal, parse_shares
from tests.core.workspace.exchange.test_foreign_labels import table
from tests.helpers import encoded

SHARES = {"train": 0.8, "val": 0.1, "test": 0.1}


def page(seed):
    blots = np.random.default_rng(zlib.crc32(seed.encode())).random((32, 32)) > 0.2
    return cv2.resize(255 * blots.astype(np.uint8), (256, 256), interpolation=cv2.INTER_NEAREST)


def imported(workspace, folder, names):
    """The JPEG a2.jpg is a copy of a.png."""
    for name in names:
        (file := folder / name).parent.mkdir(parents=True, exist_ok=True)
        cv2.imwrite(file, page(file.stem.removesuffix("2") if file.suffix == ".jpg" else file.stem))
    (folder / "boxes.csv").write_text(table(*names))
    workspace.import_labels(folder / "boxes.csv", complete="all")
    return workspace


def subsets(folder):
    return sorted(sorted(file.name for file in each.iterdir()) for each in folder.glob("*/images"))


@pytest.mark.parametrize(
    ("sizes", "pages"),
    [([1] * 20, (16, 2, 2)), ([1, 1, 1], (1, 1, 1)), ([5, 30, 5], (30, 5, 5)), ([3, 20, 2, 4, 1, 10], (32, 4, 4))],
)
def test_documents_are_dealt_out_close_to_the_shares_and_no_set_is_empty(sizes, pages):
    dealt = deal(dict(enumerate(sizes)), SHARES, {})
    totals = Counter(dealt[document] for document, size in enumerate(sizes) for _ in range(size))
    assert totals == dict(zip(SHARES, pages, strict=True))


def test_shares_are_read_as_people_write_them():
    assert [parse_shares(each) for each in ("80,10,10", "80% / 10% / 10%", (0.8, 0.1, 0.1))] == [SHARES] * 3
    assert parse_shares("75,25") == parse_shares("75,25,0") == {"train": 0.75, "val": 0.25}
    for wrong in ("", "80,10", "100", "0,50,50", "120,-10,-10", "nan,1,1", "a,b,c", "25,25,25,25"):
        with pytest.raises(StaffroomError, match="add up to 100"):
            parse_shares(wrong)


TOGETHER = {
    "folders": [["bach/a.png", "bach/b.png"], ["byrd/c.png", "byrd/d.png"], ["lasso/e.png"]],
    "series": [["bach_01.png", "bach_02.png"], ["byrd_1r.png", "byrd_1v.png"], ["scan_1.png"]],
    "copies and exported pages": [["a.png", "a2.jpg"], ["b-p001.png", "b-p002.png"], ["c.png"]],
}


@pytest.mark.parametrize("documents", TOGETHER.values(), ids=TOGETHER)
def test_the_pages_of_a_document_stay_together(workspace, tmp_path, documents):
    imported(workspace, tmp_path / "set", [name for names in documents for name in names])
    sets = workspace.export_labels(tmp_path / "out", "coco", split="60,20,20")
    assert [(each.pages, each.documents) for each in sets] == [(2, 1), (2, 1), (1, 1)]
    stems = [[Path(name).stem for name in names] for names in documents]
    assert [[Path(name).stem for name in names] for names in subsets(tmp_path / "out")] == stems


def test_a_split_is_the_same_in_each_format_and_comes_back(workspace, tmp_path):
    imported(workspace, tmp_path / "set", [f"{letter}.png" for letter in "abcde"])
    for name in EXPORT_FORMATS:
        sets = workspace.export_labels(tmp_path / name, name, split=(60, 20, 20))
        assert [(each.folder, each.pages) for each in sets] == [("train/", 3), ("val/", 1), ("test/", 1)]
        assert "count as separate documents" in sets[0].warnings[0]
        assert subsets(tmp_path / name) == subsets(tmp_path / "coco")
        report = Workspace(tmp_path / f"from {name}").import_labels(tmp_path / name)
        assert (report.added, report.complete_pages) == (5, 5), name
    [file] = (tmp_path / "yolo").rglob("data.yaml")
    data = yaml.safe_load(file.read_bytes())
    for subset in SHARES:
        images = file.parent / data[subset]
        assert {each.stem for each in images.iterdir()} == {each.stem for each in images.parent.glob("labels/*.txt")}


def test_too_few_documents_are_refused(workspace, tmp_path):
    first, *others = (page(seed) for seed in "abc")
    pages = encoded(first, "TIFF", save_all=True, append_images=list(map(Image.fromarray, others)))
    (tmp_path / "book.tif").write_bytes(pages)
    rows = "".join(f"\nbook.tif,sharp,1,1,5,5,{number}" for number in (1, 2, 3))
    (tmp_path / "a.csv").write_text(f"file,label,x,y,width,height,page{rows}")
    workspace.import_labels(tmp_path / "a.csv")
    with pytest.raises(StaffroomError, match=r"needs at least 3 documents.* only 1 document"):
        workspace.export_labels(tmp_path / "out", "yolo", split="80,10,10")
    assert not (tmp_path / "out").exists()
