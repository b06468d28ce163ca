"""Label Studio's JSON: a task for each image, with rectangles in per cent and relations between them."""

import json
import math
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

from staffroom.core.accidentals.detection import COLOURS
from staffroom.core.accidentals.formats.document import Document, Draft, reading
from staffroom.core.accidentals.review.labels import VERIFIED, Label

_SIDES = ("x", "y", "width", "height")
_LOCAL_FILES = "/data/local-files/?d="
_IN_KEY = "key signature"
_CONFIG = """<View>
  <Image name="image" value="$image" zoom="true"/>
  <RectangleLabels name="label" toName="image">
%s  </RectangleLabels>
</View>
"""


def write(documents: Sequence[Document]) -> Iterator[tuple[str, bytes]]:
    """Images are named as Label Studio's local storage serves them. `config.xml` is the project's interface."""
    tasks = []
    for number, document in enumerate(documents, 1):
        result = [_rectangle(label, document) for label in document.labels]
        result += [
            {"type": "relation", "from_id": f"s{symbol.note_head}", "to_id": f"s{symbol.id}", "direction": "right"}
            for symbol in (label.symbol for label in document.labels)
            if symbol.note_head is not None
        ]
        image = _LOCAL_FILES + quote(f"images/{document.image}")
        tasks.append({"id": number, "data": {"image": image}, "annotations": [{"result": result}]})
    yield "tasks.json", json.dumps(tasks).encode()
    labels = "".join(f'    <Label value="{name}" background="{colour}"/>\n' for name, colour in COLOURS.items())
    yield "config.xml", (_CONFIG % labels).encode()


def _rectangle(label: Label, document: Document) -> dict[str, Any]:
    symbol, page = label.symbol, (document.width, document.height) * 2
    value = {name: 100 * side / whole for name, side, whole in zip(_SIDES, symbol.box, page, strict=True)}
    notes = [_IN_KEY] * symbol.key_signature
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
        "meta": {"state": label.state, **({"text": notes} if notes else {})},
    }


def read(file: Path, tasks: list[dict[str, Any]]) -> list[Draft]:
    """Each submitted annotation of a task. Predictions and drafts are left out."""
    drafts = []
    with reading(file, "Label Studio JSON"):
        for task in tasks:
            if "data" not in task:
                raise ValueError("a task has no 'data'; export as JSON, not JSON-MIN")
            data = task["data"]
            address = data.get("image") or next((value for value in data.values() if isinstance(value, str)), "")
            image = unquote(address.partition("?d=")[2] or address.partition("?")[0])
            submitted = [each for each in task.get("annotations") or [] if not each.get("was_cancelled")]
            drafts += [_annotation(Draft(file, image, (1, 1)), each["result"]) for each in submitted]
            if not submitted:
                drafts.append(Draft(file, ""))
                drafts[-1].skipped["task without an annotation"] += 1
    return drafts


def _annotation(draft: Draft, result: list[dict[str, Any]]) -> Draft:
    for index, region in enumerate(result):
        value, meta = region.get("value") or {}, region.get("meta") or {}
        names = value.get("rectanglelabels") or value.get("labels")
        if region["type"] == "relation":
            draft.link(region["from_id"], region["to_id"])
        elif names and all(side in value for side in _SIDES):
            draft.size = float(region.get("original_width", 1)), float(region.get("original_height", 1))
            box = _upright(
                [float(value[side]) / 100 * whole for side, whole in zip(_SIDES, draft.size * 2, strict=True)],
                float(value.get("rotation") or 0),
            )
            # A box that someone has changed in Label Studio is no longer the model's.
            state = meta.get("state") if region.get("origin") == "prediction" else None
            draft.add(region.get("id", index), str(names[0]), box, state, in_key=_IN_KEY in meta.get("text", ()))
        elif region["type"] != "rectangle":
            draft.skipped[f"type '{region['type']}'"] += 1
    return draft


def _upright(box: list[float], degrees: float) -> list[float]:
    """The box around a rectangle that is turned about its top left corner."""
    x, y, width, height = box
    cosine, sine = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    xs = [x + across * cosine - down * sine for across in (0, width) for down in (0, height)]
    ys = [y + across * sine + down * cosine for across in (0, width) for down in (0, height)]
    return [min(xs), min(ys), max(xs) - min(xs), max(ys) - min(ys)]
