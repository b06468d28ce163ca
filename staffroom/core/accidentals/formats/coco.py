"""COCO. Links and states are further keys of an annotation, which other tools pass over."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from staffroom.core.accidentals.formats.document import Document, Draft, reading
from staffroom.core.accidentals.review.labels import VERIFIED
from staffroom.core.scores.symbols import LABELS


def write(documents: Sequence[Document]) -> Iterator[tuple[str, bytes]]:
    images, annotations = [], list[dict[str, Any]]()
    for number, document in enumerate(documents, 1):
        images.append(
            {"id": number, "file_name": f"images/{document.image}", "width": document.width, "height": document.height}
        )
        first = len(annotations) + 1
        for label in document.labels:
            symbol = label.symbol
            annotation = {
                "id": first + symbol.id,
                "image_id": number,
                "category_id": LABELS.index(symbol.label) + 1,
                "bbox": list(symbol.box),
                "area": symbol.box.width * symbol.box.height,
                "iscrowd": 0,
                "segmentation": [],
                "state": label.state,
            }
            if symbol.is_accidental:
                head = None if symbol.note_head is None else first + symbol.note_head
                annotation |= {"note_head": head, "key_signature": symbol.key_signature}
            annotations.append(annotation if label.state in VERIFIED else {**annotation, "score": symbol.score})
    categories = [{"id": number, "name": name, "supercategory": "symbol"} for number, name in enumerate(LABELS, 1)]
    content = {"info": {"description": "Exported from Staffroom"}, "licenses": [], "categories": categories}
    yield "annotations.json", json.dumps({**content, "images": images, "annotations": annotations}).encode()


def read(file: Path, content: dict[str, Any]) -> list[Draft]:
    with reading(file, "COCO"):
        names = {str(category["id"]): str(category["name"]) for category in content["categories"]}
        drafts = {}
        for image in content["images"]:
            size = (float(image["width"]), float(image["height"])) if image.get("width") else None
            if str(image["id"]) in drafts:
                raise ValueError(f"two images have the id {image['id']}")
            drafts[str(image["id"])] = Draft(file, str(image["file_name"]), size)
        for index, annotation in enumerate(content["annotations"]):
            draft, name = drafts.get(str(annotation["image_id"])), names.get(str(annotation["category_id"]))
            if draft is None or name is None:
                raise ValueError(f"annotation {index + 1} has an image or category that is not listed")
            if annotation.get("iscrowd") in (1, "1") or not annotation.get("bbox"):
                draft.skipped["crowd or no box"] += 1
                continue
            key, score = annotation.get("id", f"#{index}"), annotation.get("score")
            state = annotation.get("state")
            box, in_key = [float(side) for side in annotation["bbox"]], annotation.get("key_signature") is True
            draft.add(key, name, box, state, in_key=in_key, score=1.0 if score is None else float(score))
            if annotation.get("note_head") is not None:
                draft.link(key, annotation["note_head"])
        return list(drafts.values())
