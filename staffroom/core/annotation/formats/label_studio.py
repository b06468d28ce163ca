"""Label Studio's JSON: a task for each image, with rectangles in per cent and relations between them."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote
from xml.sax.saxutils import quoteattr

from pydantic import TypeAdapter

from staffroom.core.annotation.formats.class_names import ClassNames
from staffroom.core.annotation.formats.document import SHARES, Document, Draft, around_turned, same_shape
from staffroom.core.annotation.formats.known import LABEL_STUDIO
from staffroom.core.annotation.formats.label_files import Id, InvalidLabelsError, Record, reading
from staffroom.core.annotation.images.image_names import ImageName
from staffroom.core.annotation.labels import VERIFIED, Label
from staffroom.core.music.vocabulary import Vocabulary, plain_name

_SIDES = ("x", "y", "width", "height")
_LOCAL_FILES = "/data/local-files/?d="
_IN_KEY = "key signature"
_CONFIG = """<View>
  <Image name="image" value="$image" zoom="true"/>
%s  <RectangleLabels name="label" toName="image">
%s  </RectangleLabels>
</View>
"""
_SEARCH_BOX = '  <Filter name="filter" toName="label" minlength="1" placeholder="Find a class"/>\n'
_MOST_WITHOUT_SEARCH = 20
"""How many classes Label Studio is left to list without a search box. A judgement."""


def write(documents: Sequence[Document], vocabulary: Vocabulary) -> Iterator[tuple[str, bytes]]:
    """The names and contents of tasks.json, and of config.xml, which sets up Label Studio's interface.

    Images are named as its local storage serves them from the top of the export.
    """
    tasks = []
    for number, document in enumerate(documents, 1):
        result = [_rectangle(label, document) for label in document.labels]
        result += [
            {"type": "relation", "from_id": f"s{symbol.note_head}", "to_id": f"s{symbol.id}", "direction": "right"}
            for symbol in (label.symbol for label in document.labels)
            if symbol.note_head is not None
        ]
        image = _LOCAL_FILES + quote(f"{document.folder}images/{document.image}")
        tasks.append({"id": number, "data": {"image": image}, "annotations": [{"result": result}]})
    yield "tasks.json", json.dumps(tasks).encode()
    labels = "".join(
        f"    <Label value={quoteattr(sign.name)} background={quoteattr(sign.colour)}/>\n" for sign in vocabulary.active
    )
    search_box = _SEARCH_BOX if len(vocabulary.active.names) > _MOST_WITHOUT_SEARCH else ""
    yield "config.xml", (_CONFIG % (search_box, labels)).encode()


def _rectangle(label: Label, document: Document) -> dict[str, Any]:
    symbol, page = label.symbol, (document.width, document.height) * 2
    value = {name: 100 * side / whole for name, side, whole in zip(_SIDES, symbol.box, page, strict=True)}
    notes = {"text": [_IN_KEY]} if symbol.key_signature else {}
    shape = {"shape": symbol.shape} if symbol.shape else {}
    return {
        "id": f"s{symbol.id}",
        "type": "rectanglelabels",
        "from_name": "label",
        "to_name": "image",
        "original_width": document.width,
        "original_height": document.height,
        "image_rotation": 0,
        "origin": "manual" if label.state in VERIFIED else "prediction",
        "value": {**value, "rotation": 0, "rectanglelabels": [symbol.label]},
        "meta": {"state": label.state, **notes, **shape},
    }


class _Value(Record):
    x: float | None = None
    y: float | None = None
    width: float | None = None
    height: float | None = None
    rotation: float | None = None
    rectanglelabels: list[str] | None = None
    labels: list[str] | None = None


class _Meta(Record):
    state: str | None = None
    text: list[str] | str | None = None
    shape: Any = None

    @property
    def says_in_key(self) -> bool:
        """Whether a note on the box says "key signature". People type it by hand, in any case and spacing."""
        notes = [self.text] if isinstance(self.text, str) else self.text or []
        return plain_name(_IN_KEY) in map(plain_name, notes)


class _Region(Record):
    type: str
    id: Id | None = None
    value: _Value | None = None
    meta: _Meta | None = None
    origin: str | None = None
    original_width: float | None = None
    original_height: float | None = None
    from_id: Id | None = None
    to_id: Id | None = None


class _Submission(Record):
    result: list[_Region]
    was_cancelled: bool | None = None


class _Task(Record):
    data: dict[str, Any]
    annotations: list[_Submission] | None = None


def read(file: Path, tasks: list[Any], classes: ClassNames) -> list[Draft]:
    """A draft for each submitted annotation of each task. Predictions and unsubmitted work are left out."""
    drafts = []
    with reading(file, LABEL_STUDIO.title):
        if any(isinstance(task, dict) and "data" not in task for task in tasks):
            raise InvalidLabelsError("a task has no 'data'; export as JSON, not JSON-MIN")
        for number, task in enumerate(TypeAdapter(list[_Task]).validate_python(tasks), 1):
            submitted = [each.result for each in task.annotations or () if not each.was_cancelled]
            for regions in submitted:
                drafts.append(Draft(file, LABEL_STUDIO, classes, _image(task, number), _size(regions, number)))
                for index, region in enumerate(regions):
                    _add(drafts[-1], region, index)
            if not submitted:
                drafts.append(
                    Draft(file, LABEL_STUDIO, classes, None, skipped=Counter({"task without an annotation": 1}))
                )
    return drafts


def _image(task: _Task, number: int) -> ImageName:
    addresses = [value for value in (task.data.get("image"), *task.data.values()) if isinstance(value, str) and value]
    names = [ImageName.from_path(unquote(each.partition("?d=")[2] or each.partition("?")[0])) for each in addresses]
    if not names:
        raise InvalidLabelsError(f"task {number} names no image")
    return names[0] if task.data.get("image") else next((name for name in names if name.suffix), names[0])


def _size(regions: list[_Region], number: int) -> tuple[float, float]:
    """The size of a task's image, which any region may state. Label Studio writes 1 by 1 if it has not loaded it."""
    stated = [(each.original_width or 0, each.original_height or 0) for each in regions]
    width, height = next((size for size in stated if all(size) and size != SHARES), SHARES)
    for across, down in stated:
        if across and down and (across, down) != SHARES and not same_shape((across, down), (width, height)):
            sizes = f"{width:g} × {height:g} and {across:g} × {down:g} pixels"
            raise InvalidLabelsError(f"task {number} has boxes for images of {sizes}")
    return width, height


def _add(draft: Draft, region: _Region, index: int) -> None:
    value, meta = region.value or _Value(), region.meta or _Meta()
    names = value.rectanglelabels or value.labels
    sides = [side for side in (value.x, value.y, value.width, value.height) if side is not None]
    if region.type == "relation":
        draft.link(region.from_id, region.to_id)
    elif names and len(sides) == 4:
        box = [side / 100 * whole for side, whole in zip(sides, draft.size * 2, strict=True)]
        if value.rotation:
            if draft.size == SHARES:
                raise InvalidLabelsError(f"a box on {draft.image} is turned, but the image's size is not given")
            box = around_turned(box, value.rotation, (box[0], box[1]))
        # A box that someone has changed in Label Studio is no longer the model's.
        state = meta.state if region.origin == "prediction" else None
        draft.add(region.id or f"#{index}", names[0], box, state, in_key=meta.says_in_key, shape=meta.shape)
    elif region.type == "rectanglelabels":
        draft.skipped["box without a class, a place or a size"] += 1
    elif region.type != "rectangle":
        draft.skipped[f"type '{region.type}'"] += 1
