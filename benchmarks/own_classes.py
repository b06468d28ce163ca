"""How well a few verified pages teach the finder a new notation, from the import to the boxes on the other pages.

Usage: python benchmarks/own_classes.py COCO_DIR [PAGES] [MINUTES]

COCO_DIR holds annotations.json and its images. The first PAGES images teach, and the others test.
"""

import json
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from staffroom import Workspace, read_page
from staffroom.core.accidentals.evaluation import f1, hits
from staffroom.core.scores.symbols import Box, Symbol
from staffroom.core.workspace.finders.retraining import retrain_workspace


def taught_workspace(folder, coco, images, scratch, minutes):
    ids = {image["id"] for image in images}
    boxes = [box for box in coco["annotations"] if box["image_id"] in ids]
    (labels := scratch / "annotations.json").write_text(json.dumps({**coco, "images": images, "annotations": boxes}))
    workspace = Workspace(scratch / "workspace")
    workspace.import_labels(labels, images=folder, new_classes=True)
    own = [sign.kind for sign in workspace.vocabulary if sign.name in {each["name"] for each in coco["categories"]}]
    for page in workspace.library.pages():
        workspace.labels.complete(page, "benchmark", own)
    started = time.monotonic()
    print(retrain_workspace(workspace, minutes).message, f"({time.monotonic() - started:.0f} s in all)")
    return workspace


def main(folder, pages="4", minutes="3"):
    coco = json.loads(Path(folder, "annotations.json").read_text())
    names, counts = {each["id"]: each["name"] for each in coco["categories"]}, Counter()
    with tempfile.TemporaryDirectory() as scratch:
        workspace = taught_workspace(folder, coco, coco["images"][: int(pages)], Path(scratch), float(minutes))
        finder = workspace.models.finder()
        classes = [name for name in names.values() if name in finder.vocabulary.names]
        for image in coco["images"][int(pages) :]:
            boxes = [box for box in coco["annotations"] if box["image_id"] == image["id"]]
            true = [Symbol(box["id"], names[box["category_id"]], Box(*box["bbox"])) for box in boxes]
            found = finder.detect(read_page(Path(folder, image["file_name"])), classes).symbols
            counts.update(f"{symbol.label} hits" for symbol in hits(found, true).values())
            counts.update(f"{symbol.label} boxes" for symbol in (*found, *true))
    for name in names.values():
        print(f"{name}: F1 {f1(counts, name):.3f} with {counts[f'{name} boxes']} found and true boxes")
    print(f"All classes, with those that the teaching pages lack: F1 {f1(counts, *names.values()):.3f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
