"""DeepScores V2: like COCO, but with categories and annotations under their ids, and boxes by their corners."""

from pathlib import Path
from typing import Any

from staffroom.core.annotation.formats.class_names import ClassNames
from staffroom.core.annotation.formats.document import Draft
from staffroom.core.annotation.formats.known import DEEPSCORES
from staffroom.core.annotation.formats.label_files import Id, InvalidLabelsError, Record, reading
from staffroom.core.annotation.images.image_names import ImageName
from staffroom.core.music.vocabulary import names_a_key


class _DeepScoresCategory(Record):
    name: str


class _DeepScoresImage(Record):
    id: Id
    filename: str
    width: float | None = None
    height: float | None = None


class _DeepScoresAnnotation(Record):
    a_bbox: list[float]
    """Left, top, right and bottom of the upright box."""
    cat_id: list[Id | None]
    """Its class in each of the data set's vocabularies."""
    img_id: Id


class _DeepScoresFile(Record):
    images: list[_DeepScoresImage]
    categories: dict[str, _DeepScoresCategory]
    annotations: dict[str, _DeepScoresAnnotation]


def read(file: Path, content: dict[str, Any], classes: ClassNames) -> list[Draft]:
    """A draft for each image that a DeepScores file lists. `content` is its parsed JSON."""
    with reading(file, "DeepScores JSON"):
        data_set = _DeepScoresFile.model_validate(content)
        drafts = {
            image.id: Draft(
                file, DEEPSCORES, classes, ImageName.from_path(image.filename), (image.width or 0, image.height or 0)
            )
            for image in data_set.images
        }
        if len(drafts) < len(data_set.images):
            raise InvalidLabelsError("two images have the same id")
        for key, annotation in data_set.annotations.items():
            names = [data_set.categories[each].name for each in annotation.cat_id if each in data_set.categories]
            if annotation.img_id not in drafts or not names:
                raise InvalidLabelsError(f"annotation {key} has an image or category that is not listed")
            if len(annotation.a_bbox) != 4:
                raise InvalidLabelsError(f"the box of annotation {key} is not four numbers")
            # Only one of the vocabularies tells the signs of a key signature from accidentals.
            name = next(filter(names_a_key, names), names[0])
            left, top, right, bottom = annotation.a_bbox
            drafts[annotation.img_id].add(key, name, [left, top, right - left, bottom - top])
        return list(drafts.values())
