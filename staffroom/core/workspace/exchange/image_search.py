"""Finding a label file's own image among the files that came with it, and never a namesake in its place."""

import filecmp
import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from staffroom.core.annotation.formats.document import Draft
from staffroom.core.annotation.images import muscima_images
from staffroom.core.annotation.images.folders import (
    LABEL_FOLDERS,
    agree,
    label_folder,
    subset_named_by,
    subsets,
    telling,
    top_folder,
)
from staffroom.core.annotation.images.image_names import ImageName, NameIndex, folded
from staffroom.core.errors import UnusableFileError
from staffroom.core.files import files_under, subfolders
from staffroom.core.scores.io.reader import SCORE_SUFFIXES
from staffroom.core.workspace.exchange.archives import CODE_PAGE, OTHER_CODE_PAGES


@dataclass(frozen=True)
class _FoundImage:
    file: Path
    root: Path
    """The folder in which it was sought."""
    chosen: bool = False
    """The user named that folder as the one with the images."""


class ImageSearch:
    """Finds each draft's image among those near the labels, or in a folder that the user has `chosen`.

    A label file cannot open a path outside these folders.
    """

    def __init__(self, drafts: Sequence[Draft], sources: Sequence[Path], chosen: Path | None = None) -> None:
        images = dict.fromkeys(_chosen(chosen) if chosen else ())
        for folder, is_whole in dict.fromkeys(
            (path, True) if path.is_dir() else (path.parent, False) for path in sources
        ):
            images |= dict.fromkeys(_near(folder, is_whole))
        images |= dict.fromkeys(image for draft in drafts for image in _by_path(draft))
        named = [
            (name, image)
            for image in images
            for name in ImageName.from_path(image.file.name).readings(CODE_PAGE, OTHER_CODE_PAGES)
        ]
        self._index = NameIndex(named)
        self._in_folder: dict[tuple[str, str], list[Path]] = defaultdict(list)
        self._folder_names: dict[Path, set[str]] = defaultdict(set)
        self._under_images: set[tuple[Path, str]] = set()
        for name, image in named:
            self._under_images |= {(each, folded(name.stem)) for each in image.file.parents if each.name == "images"}
            self._in_folder[folded(str(image.file.parent)), folded(name.stem)].append(image.file)
            self._folder_names[image.root].update(telling(image.file.parent.relative_to(image.root).parts))
        self._labelled = {(draft.format, folder) for draft in drafts for folder in draft.file.parents}

    def at_own_place(self, draft: Draft) -> list[Path]:
        """The images that lie just where the labels say: beside them, at their path, or in `images` for `labels`."""
        folder = draft.file.parent
        mirrored = [labels.parent / "images" / folder.relative_to(labels)] if (labels := label_folder(folder)) else []
        for name in (reading for each in _names(draft) for reading in each.readings()):
            for start in (*mirrored, folder) if draft.format.file_per_image else (folder,):
                place = folded(os.path.normpath("/".join([str(start), *name.folders])))
                files = self._in_folder.get((place, folded(name.stem)), [])
                if files := [file for file in files if name.suffix.lower() in ("", file.suffix.lower())]:
                    return files
        return []

    def is_in_folder_of_images(self, draft: Draft) -> bool:
        """Whether the draft's own data set has a folder `images` with one of that name."""
        return (top_folder(draft.file) / "images", folded(_names(draft)[0].stem)) in self._under_images

    def find(self, draft: Draft) -> Path | None:
        """The file of a draft's image, or None if no image has its name.

        If all the images of that name belong to other label files, that is an error.
        """
        if files := self.at_own_place(draft):
            return _the_one(draft, files)
        namesakes = self._index.get(_names(draft)[0])
        if not namesakes and (page := muscima_images.muscima_page(draft.file.stem)):
            return self._muscima_image(draft, page)
        if not namesakes and not draft.title:
            namesakes = [image for name in draft.other_names for image in self._index.get(name)]
        if files := [image.file for image in namesakes if not self._belongs_elsewhere(draft, image)]:
            return _the_one(draft, files)
        if namesakes:
            raise UnusableFileError(
                draft.file,
                f"its image '{draft.image}' was not found, and {namesakes[0].file} belongs to another folder; add the "
                "missing image, or if it is that one, give its folder as the one with the images",
            )
        return None

    def _muscima_image(self, draft: Draft, page: muscima_images.PublishedImage) -> Path | None:
        namesakes = list(dict.fromkeys(image.file for image in self._index.get(ImageName.from_stem(page.stem))))
        beside = [file for file in namesakes if file.parent == draft.file.parent]
        files = muscima_images.in_layout(page, namesakes) or muscima_images.by_ink(
            draft.file, page, beside or namesakes
        )
        return _the_one(draft, files) if files else None

    def _belongs_elsewhere(self, draft: Draft, image: _FoundImage) -> bool:
        """Whether the folders show that an image of the right name is another page."""
        folder, stated = draft.file.parent, stated_folders(draft)
        is_near = not image.chosen and folder.is_relative_to(image.root)
        # `own` and `theirs` are the folders in which the two paths differ, and `branch` is the first of the image's.
        if not is_near:
            own, theirs = _own_folders(folder), image.file.parent.relative_to(image.root).parts
            branch = image.root
        else:
            fork = Path(os.path.commonpath([folder, image.file.parent]))
            own, theirs = folder.relative_to(fork).parts, image.file.parent.relative_to(fork).parts
            branch = fork.joinpath(*theirs[:1])
        ours, other = telling([*own, *subset_of(draft)]), telling(theirs)
        whole_path = telling(image.file.parent.relative_to(image.root).parts) + telling([image.root.name])

        # The file says a/p1.png, and this is b/p1.png.
        if not agree(stated, other):
            return True
        # The labels are for training, and this image is for validation.
        our_subsets = subsets([*ours, *stated])
        its_subsets = subsets(other if other or image.chosen else [image.root.name])
        if our_subsets and its_subsets and not our_subsets & its_subsets:
            return True
        # Labels in labels/a, and this image in images/b.
        is_mirrored = LABEL_FOLDERS & set(map(folded, own)) and "images" in map(folded, theirs)
        if is_mirrored and is_near and not stated and not agree(ours, other):
            return True
        # Their own folder of images is here, and this image is not in it.
        if ({*ours, *stated} & self._folder_names[image.root]) - set(whole_path):
            return True
        # It lies with labels of its own.
        is_apart = not image.chosen and not folder.is_relative_to(branch) and not branch.is_relative_to(folder)
        return is_apart and (draft.format, branch) in self._labelled


def stated_folders(draft: Draft) -> list[str]:
    """The folders in the image's name that may tell it from a namesake."""
    return telling(draft.image.folders if draft.image else ())


def subset_of(draft: Draft) -> list[str]:
    """The part of a data set that the label file's name stands for, if any."""
    return [] if draft.format.file_per_image else subset_named_by(draft.file)


def _names(draft: Draft) -> list[ImageName]:
    return [draft.image, *draft.other_names] if draft.image else []


def _own_folders(folder: Path) -> tuple[str, ...]:
    """The end of a label file's path, which is all that can say something about images that lie far away."""
    labels = label_folder(folder)
    return folder.relative_to(labels.parent.parent).parts if labels else (folder.name,)


def _the_one(draft: Draft, files: Sequence[Path]) -> Path:
    """Of several candidates, the one whose folders and name fit best, then the nearest to the label file."""
    wanted = {*telling(_own_folders(draft.file.parent)), *stated_folders(draft), *subset_of(draft)}
    name = _names(draft)[0]
    fits = {
        file: (
            len(wanted & set(telling(file.parent.parts))),
            file.suffix.lower() == name.suffix.lower(),
            file.stem == name.stem,
            sum(map(file.is_relative_to, draft.file.parents)),
        )
        for file in files
    }
    most = max(fits.values())
    best = [file for file, fit in fits.items() if fit == most]
    if different := [file for file in best[1:] if not filecmp.cmp(file, best[0], shallow=False)]:
        raise UnusableFileError(draft.file, f"'{name}' could be {best[0]} or {different[0]}")
    return best[0]


def _chosen(path: Path) -> list[_FoundImage]:
    if not path.is_dir():
        return [_FoundImage(path, path.parent, chosen=True)]
    return [_FoundImage(Path(file), path, chosen=True) for file in files_under(path, SCORE_SUFFIXES)]


def _near(folder: Path, is_whole: bool) -> Iterator[_FoundImage]:
    """The images in a folder, at any depth if all of it is imported, and those in a neighbouring folder `images`."""
    labels = label_folder(folder)
    has_neighbour = labels is not None and (labels.parent / "images").is_dir()
    root = labels.parent if labels and has_neighbour else folder
    files = [file for file in folder.iterdir() if file.suffix.lower() in SCORE_SUFFIXES and file.is_file()]
    # `images` is often a link, which a walk from above would not follow.
    trees = [*([folder] if is_whole else []), folder / "images", root / "images"]
    if labels == folder:
        trees += [each for each in subfolders(folder.parent) if subsets([each.name])]
        root = folder.parent
    files += [Path(file) for tree in dict.fromkeys(trees) for file in files_under(tree, SCORE_SUFFIXES)]
    return (_FoundImage(file, root) for file in files)


def _by_path(draft: Draft) -> Iterator[_FoundImage]:
    """The image at the path that the labels give, if that lies under their own folder."""
    folder = draft.file.parent
    for name in draft.image.readings() if draft.image and draft.image.folders and draft.image.suffix else ():
        file = folder / str(name)
        if ".." not in name.folders and file.is_relative_to(folder) and file.is_file():
            yield _FoundImage(file, folder)
