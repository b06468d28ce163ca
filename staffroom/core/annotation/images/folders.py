"""What the folders of a data set say about which labels belong to which images."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from staffroom.core.annotation.images.image_names import folded

LABEL_FOLDERS = frozenset({"labels", "annotations"})

_SAY_NOTHING = LABEL_FOLDERS | {"", ".", "..", "data", "default", "dataset"}
"""Names of folders that any data set may have."""
_SAY_NOTHING |= {"images", "image", "imgs", "img", "jpegimages", "pages", "pictures", "scans", "png", "jpg", "tif"}
_SUBSET = re.compile(r"(?:obj_)?(train|val|test)(?:ing|id|idation)?(?:\d*|_data|_?set)")
_SUBSETS = frozenset({"train", "val", "test"})


def telling(folders: Iterable[str]) -> list[str]:
    """Those of the folders' names that may tell an image from another of the same name.

    They come in lower case, and with one spelling for each of train, val and test.
    """
    names = [name for name in map(folded, folders) if name not in _SAY_NOTHING]
    return [match[1] if (match := _SUBSET.fullmatch(name)) else name for name in names]


def subsets(names: Iterable[str]) -> frozenset[str]:
    """Which of train, val and test the names stand for."""
    return _SUBSETS & set(telling(names))


def subset_named_by(file: Path) -> list[str]:
    """The part of a data set that a file of many images' labels is named after.

    That is "val" for val_labels.csv, and "batch 2" for CVAT's instances_batch 2.json.
    """
    stem = folded(file.stem)
    if stem.startswith("instances_"):
        return telling([stem.removeprefix("instances_")])
    return sorted(subsets(re.split(r"[\W_]+", stem)))


def agree(first: Sequence[str], second: Sequence[str]) -> bool:
    """Whether one path is the other with some folders left out."""
    shorter, longer = sorted((first, second), key=len)
    rest = iter(longer)
    return all(name in rest for name in shorter)


def label_folder(folder: Path) -> Path | None:
    """The data set's folder `labels` or `annotations` that this one is or lies in, if any."""
    for depth, each in enumerate((folder, *folder.parents)):
        # Further up, it may just be where someone keeps all their data sets.
        if each.name.lower() in LABEL_FOLDERS and (depth <= 1 or (each.parent / "images").is_dir()):
            return each
    return None


def top_folder(file: Path) -> Path:
    """The folder of the data set that a label file is part of."""
    return labels.parent if (labels := label_folder(file.parent)) else file.parent
