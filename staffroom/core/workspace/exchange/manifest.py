"""The file that an export has for what no format can say: which page each image is, and how complete it is."""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path

from pydantic import Field

from staffroom.core.annotation.formats.class_names import ClassNames
from staffroom.core.annotation.formats.label_files import Record, read_json, reading
from staffroom.core.annotation.images.folders import subsets, top_folder
from staffroom.core.annotation.marking import marked_kinds
from staffroom.core.files import files_under
from staffroom.core.music.vocabulary import SHIPPED_CLASSES, STANDARD, SignClass, Vocabulary, kind_of, plain_name

NAME = "staffroom.manifest"


class UncheckedBox(Record):
    """A box that nobody has checked, in a format that cannot say so."""

    label: str
    box: tuple[float, float, float, float]
    score: float


class ExportedImage(Record):
    """What the manifest says about one image of an export."""

    file: str
    """The hash of the file that the page is in."""
    page: int
    """The page's number in that file, from 1."""
    complete: list[str]
    """The kinds for which the page is complete."""
    proposals: list[UncheckedBox] = []  # noqa: RUF012 - pydantic copies it
    origin: str | None = None
    """The name of the folder that the image once lay in."""


class ExportedClass(Record):
    """One of the classes of the workspace that made an export."""

    name: str
    colour: str = Field(pattern="^#[0-9a-fA-F]{6}$")
    former_names: tuple[str, ...] = ()
    merged: tuple[tuple[str, ...], ...] = ()

    def to_sign(self) -> SignClass:
        """The class as far as the manifest tells of it. One that is shipped keeps its names in other tools."""
        shipped = [sign for sign in SHIPPED_CLASSES if sign.name in (self.name, *self.former_names)]
        other_names = "|".join(sign.other_names for sign in shipped if sign.other_names)
        return SignClass(
            self.name,
            kind_of(self.name),
            self.colour,
            key="",
            glyph="",
            mung_name=self.name,
            other_names=other_names,
            former_names=self.former_names,
            merged=self.merged,
        )


class Manifest(Record):
    """What an export says about the images beside it, by their file names, and about their classes."""

    images: dict[str, ExportedImage]
    classes: list[ExportedClass] | None = None
    """None stands for the standard six."""

    def signs(self) -> list[SignClass]:
        """The classes that were exported."""
        return list(STANDARD) if self.classes is None else [each.to_sign() for each in self.classes]

    def kinds_here(self, entry: ExportedImage, classes: ClassNames) -> list[str]:
        """The kinds of this workspace that an image is complete for. Classes may have been merged, here or there."""
        vocabulary, parts, in_doubt = classes.vocabulary, set[str | None](), set[str]()
        for sign in self.signs():
            if (ours := classes.sign(sign.name)) and sign.kind in entry.complete:
                theirs = set(map(plain_name, sign.names))
                parts.update(vocabulary.part_of(name) for name in ours.names if plain_name(name) in theirs)
            elif ours and not ours.retired:
                in_doubt.add(ours.kind)
        return [kind for kind in marked_kinds(set(filter(None, parts)), vocabulary.active) if kind not in in_doubt]


def manifest_bytes(entries: Mapping[str, ExportedImage], vocabulary: Vocabulary) -> bytes:
    """The content of a manifest, given what it is to say of each image by its file name, and the export's classes."""
    classes = [ExportedClass.model_validate(sign, from_attributes=True) for sign in vocabulary.active]
    manifest = Manifest(images=dict(entries), classes=None if vocabulary.active.names == STANDARD.names else classes)
    return json.dumps({"format": 1, **manifest.model_dump(exclude_defaults=True)}, indent=1).encode()


def read_manifest(folder: Path) -> Manifest:
    """A folder's manifest, or an empty one if it has none."""
    if not (file := folder / NAME).is_file():
        return Manifest(images={}, classes=[])
    with reading(file, "manifest"):
        return Manifest.model_validate(read_json(file))


def folders_for(file: Path) -> list[Path]:
    """Where the manifest for a label file may lie: at the top of its export, which may since have been split."""
    top = top_folder(file)
    return [file.parent, top, *([top.parent] if subsets([top.name]) else [])]


def declared_classes(sources: Iterable[Path]) -> Vocabulary:
    """The classes that the manifests of these label files and folders name."""
    folders: list[Path] = []
    for source in sources:
        inside = files_under(source, {Path(NAME).suffix}) if source.is_dir() else []
        folders += [*folders_for(source / NAME if source.is_dir() else source), *(Path(file).parent for file in inside)]
    manifests = map(read_manifest, dict.fromkeys(folders))
    signs = {sign.name: sign for manifest in manifests if manifest.classes for sign in manifest.signs()}
    return Vocabulary(tuple(signs.values()))
