"""COCO. Links and states are further keys of an annotation, which other tools pass over."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator

from staffroom.core.annotation.formats.class_names import ClassNames
from staffroom.core.annotation.formats.document import Document, Draft, around_turned
from staffroom.core.annotation.formats.known import COCO
from staffroom.core.annotation.formats.label_files import Id, InvalidLabelsError, Record, reading
from staffroom.core.annotation.images.image_names import ImageName
from staffroom.core.annotation.labels import VERIFIED
from staffroom.core.music.vocabulary import Vocabulary
from staffroom.core.scores.symbols import Box


def write(documents: Sequence[Document], vocabulary: Vocabulary) -> Iterator[tuple[str, bytes]]:
    """The name and content of the one file, annotations.json, that holds all the pages' labels."""
    images, annotations = [], list[dict[str, Any]]()
    category_ids = {sign.name: number for number, sign in enumerate(vocabulary, 1) if not sign.retired}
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
                "category_id": category_ids[symbol.label],
                "bbox": list(symbol.box),
                "area": symbol.box.width * symbol.box.height,
                "iscrowd": 0,
                "segmentation": [],
                "state": label.state,
            }
            if symbol.is_accidental:
                head = None if symbol.note_head is None else first + symbol.note_head
                annotation |= {"note_head": head, "key_signature": symbol.key_signature}
            if symbol.shape:
                annotation["shape"] = symbol.shape
            annotations.append(annotation if label.state in VERIFIED else {**annotation, "score": symbol.score})
    categories = [{"id": number, "name": name, "supercategory": "symbol"} for name, number in category_ids.items()]
    content = {"info": {"description": "Exported from Staffroom"}, "licenses": [], "categories": categories}
    yield "annotations.json", json.dumps({**content, "images": images, "annotations": annotations}).encode()


class _CocoCategory(Record):
    id: Id
    name: str


class _CocoImage(Record):
    id: Id
    file_name: str
    width: float | None = None
    height: float | None = None


class _Attributes(Record):
    rotation: float | None = None


class _CocoAnnotation(Record):
    id: Id | None = None
    image_id: Id
    category_id: Id
    bbox: list[float] | None = None
    iscrowd: bool | None = None
    score: float | None = None
    state: str | None = None
    note_head: Id | None = None
    key_signature: bool | None = None
    shape: Any = None
    """A note head's. Other tools keep other things under this key."""
    attributes: Annotated[_Attributes, BeforeValidator(lambda given: given if isinstance(given, dict) else {})] = (
        _Attributes()
    )
    """CVAT's. Other tools keep other things under this key."""
    rotation: float | None = None
    angle: float | None = None


class _CocoFile(Record):
    images: list[_CocoImage]
    categories: list[_CocoCategory]
    annotations: list[_CocoAnnotation]


def read(file: Path, content: dict[str, Any], classes: ClassNames) -> list[Draft]:
    """A draft for each image that a COCO file lists. `content` is its parsed JSON."""
    with reading(file, COCO.title):
        data_set = _CocoFile.model_validate(content)
        names, drafts = dict[str, str](), dict[str, Draft]()
        for category in data_set.categories:
            if names.setdefault(category.id, category.name) != category.name:
                raise InvalidLabelsError(f"two categories have the id {category.id}")
        listed = tuple(names.values())
        for image in data_set.images:
            if image.id in drafts:
                raise InvalidLabelsError(f"two images have the id {image.id}")
            size = image.width or 0, image.height or 0
            drafts[image.id] = Draft(file, COCO, classes, ImageName.from_path(image.file_name), size, listed=listed)
        for number, annotation in enumerate(data_set.annotations, 1):
            draft, name = drafts.get(annotation.image_id), names.get(annotation.category_id)
            if draft is None or name is None:
                raise InvalidLabelsError(f"annotation {number} has an image or category that is not listed")
            _add(draft, annotation, name, number)
        return list(drafts.values())


def _add(draft: Draft, annotation: _CocoAnnotation, name: str, number: int) -> None:
    if annotation.iscrowd or not (box := annotation.bbox):
        draft.skipped["crowd or no box"] += 1
        return
    if annotation.rotation or annotation.angle:
        raise InvalidLabelsError(f"annotation {number} has an angle, and tools differ on how that turns its box")
    if annotation.attributes.rotation and len(box) == 4:
        box = around_turned(box, annotation.attributes.rotation, Box(*box).centre)
    key = f"#{number}" if annotation.id is None else annotation.id
    score = 1.0 if annotation.score is None else annotation.score
    in_key = bool(annotation.key_signature)
    draft.add(key, name, box, annotation.state, in_key=in_key, score=score, shape=annotation.shape)
    if annotation.note_head is not None:
        draft.link(key, annotation.note_head)
