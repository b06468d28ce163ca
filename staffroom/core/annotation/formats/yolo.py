"""YOLO: a text file for each image, with a class number and a box in shares of the image on each line."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path, PurePath

import yaml

from staffroom.core.annotation.formats.class_names import ClassNames
from staffroom.core.annotation.formats.document import SHARES, Document, Draft, around
from staffroom.core.annotation.formats.known import YOLO
from staffroom.core.annotation.formats.label_files import InvalidLabelsError, read_text, reading
from staffroom.core.annotation.images.image_names import ImageName
from staffroom.core.annotation.labels import PROPOSED
from staffroom.core.music.vocabulary import Vocabulary

_TURNED = 8
"""How many numbers a turned box has, which is given by its four corners."""


_LARGEST_SHARE = 1.5
"""A box may reach a little beyond its image. A larger number is taken for pixels, and refused. A judgement."""


def class_lists(vocabulary: Vocabulary, images: Mapping[str, str]) -> Iterator[tuple[str, bytes]]:
    """The names and contents of the two lists of classes. `images` has the folder for "train", "val" and any "test".

    The numbers can have no gaps, so a class that is out of use keeps its place under a name that claims nothing.
    """
    names = [f"unused_{number}" if sign.retired else sign.name for number, sign in enumerate(vocabulary)]
    yield "classes.txt", "".join(f"{name}\n" for name in names).encode()
    yield "data.yaml", yaml.safe_dump({**images, "names": dict(enumerate(names))}).encode()


def write(documents: Sequence[Document], vocabulary: Vocabulary) -> Iterator[tuple[str, bytes]]:
    """The name and content of a text file for each page.

    Trainers refuse a sixth number, so a row cannot say that nobody verified its box.
    """
    numbers = {name: number for number, name in enumerate(vocabulary.names)}
    for document in documents:
        lines = []
        for label in document.labels:
            symbol, page = label.symbol, (document.width, document.height) * 2
            shares = [value / side for value, side in zip((*symbol.box.centre, *symbol.box[2:]), page, strict=True)]
            lines.append(f"{numbers[symbol.label]} {' '.join(f'{share:.7f}' for share in shares)}\n")
        yield f"labels/{PurePath(document.image).stem}.txt", "".join(lines).encode()


def read(file: Path, names: Mapping[int, str], classes: ClassNames) -> Draft:
    """The draft for the one image that a YOLO file is about. `names` gives the class of each number."""
    draft = Draft(file, YOLO, classes, ImageName.from_stem(file.stem), SHARES, listed=tuple(names.values()))
    with reading(file, YOLO.title):
        for number, line in enumerate(read_text(file).text.split("\n"), 1):
            if line.strip():
                try:
                    _add(draft, number, line, names)
                except InvalidLabelsError as error:
                    raise InvalidLabelsError(f"line {number}: {error}") from error
    return draft


def _add(draft: Draft, number: int, line: str, names: Mapping[int, str]) -> None:
    try:
        # Tools that follow the computer's language write decimal commas.
        kind, *numbers = (float(word.replace(",", ".")) for word in line.split())
        x, y, width, height, *rest = numbers
    except ValueError as error:
        raise InvalidLabelsError("expected a class's number and four more numbers") from error
    if kind not in names:
        raise InvalidLabelsError(f"class {kind:g} is not among the {len(names)} in the list of classes")
    if len(numbers) == _TURNED:
        box, shares, rest = around(numbers[::2], numbers[1::2]), numbers, []
    elif len(rest) <= 1:
        box, shares = [x - width / 2, y - height / 2, width, height], numbers[:4]
    else:
        draft.skipped["not a box"] += 1
        return
    if not all(abs(share) <= _LARGEST_SHARE for share in shares):
        raise InvalidLabelsError("the box is not in shares of the image, from 0 to 1")
    if rest and not 0 <= rest[0] <= 1:
        raise InvalidLabelsError(f"the sixth number is {rest[0]:g}, which is no score from 0 to 1")
    draft.add(number, names[int(kind)], box, PROPOSED if rest else None, score=rest[0] if rest else 1.0)
