"""YOLO: a text file for each image, with a class number and a box in shares of the image on each line."""

from collections.abc import Iterator, Sequence
from pathlib import Path, PurePath

import yaml

from staffroom.core.accidentals.formats.document import Document, Draft, reading
from staffroom.core.accidentals.review.labels import PROPOSED, VERIFIED
from staffroom.core.errors import UnusableFileError
from staffroom.core.scores.symbols import LABELS

CLASS_LISTS = ("classes.txt", "data.yaml", "dataset.yaml", "data.yml", "obj.names", "classes.names")

_FOLDERS_UP = 3


def write(documents: Sequence[Document]) -> Iterator[tuple[str, bytes]]:
    """A box that nobody verified has its score as a sixth number, as YOLO's own predictions do."""
    yield "classes.txt", "".join(f"{name}\n" for name in LABELS).encode()
    yield "data.yaml", yaml.safe_dump({"train": "images", "val": "images", "names": dict(enumerate(LABELS))}).encode()
    for document in documents:
        lines = []
        for label in document.labels:
            symbol, page = label.symbol, (document.width, document.height) * 2
            shares = [value / side for value, side in zip((*symbol.box.centre, *symbol.box[2:]), page, strict=True)]
            numbers = shares if label.state in VERIFIED else [*shares, symbol.score]
            lines.append(f"{LABELS.index(symbol.label)} {' '.join(f'{number:.7f}' for number in numbers)}\n")
        yield f"labels/{PurePath(document.image).stem}.txt", "".join(lines).encode()


def find_class_list(file: Path, top: Path | None) -> Path | None:
    """The nearest one above a label file, but not above the folder `top`."""
    folders = [folder for folder in file.parents[:_FOLDERS_UP] if top is None or folder.is_relative_to(top)]
    return next((path for folder in folders for name in CLASS_LISTS if (path := folder / name).is_file()), None)


def read_class_list(file: Path) -> dict[int, str]:
    with reading(file, "list of YOLO classes"):
        text = file.read_text(encoding="utf-8-sig")
        if file.suffix not in (".yaml", ".yml"):
            return dict(enumerate(line.strip() for line in text.strip().splitlines() if line.strip()))
        try:
            names = yaml.safe_load(text)["names"]
        except yaml.YAMLError as error:
            raise UnusableFileError(file, "not valid YAML") from error
        numbered = names.items() if isinstance(names, dict) else enumerate(names)
        return {int(number): str(name) for number, name in numbered if isinstance(name, str | int)}


def read(file: Path, names: dict[int, str]) -> Draft:
    folders = ["images" if part == "labels" else part for part in file.parent.parts]
    draft = Draft(file, "/".join([*folders, file.stem]), (1, 1))
    with reading(file, "YOLO"):
        for number, line in enumerate(file.read_text(encoding="utf-8-sig").splitlines(), 1):
            if not line.strip():
                continue
            try:
                kind, x, y, width, height, *rest = map(float, line.split())
            except ValueError as error:
                raise ValueError(f"line {number} is not a class and four numbers") from error
            if kind not in names:
                raise ValueError(f"line {number} has class {kind:g}, but the list of classes has {len(names)}")
            if len(rest) > 1:
                draft.skipped["not a box"] += 1
            elif max(x, y, width, height) > 1.5:
                raise ValueError(f"line {number} is not in shares of the image, from 0 to 1")
            else:
                box = (x - width / 2, y - height / 2, width, height)
                draft.add(number, names[int(kind)], box, PROPOSED if rest else None, score=rest[0] if rest else 1.0)
    return draft
