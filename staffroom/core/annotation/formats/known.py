"""The one list of label formats. It imports nothing heavy, so the command line's help can show it."""

from dataclasses import dataclass


@dataclass(frozen=True)
class LabelFormat:
    """A format of label files, and what it can hold."""

    name: str
    """As `--format` takes it."""
    title: str
    """As people call it."""
    is_exported: bool = True
    """Whether Staffroom writes it as well as reading it."""
    holds_links_and_states: bool = True
    """Whether a box can name its note head, and say that nobody has verified it."""
    file_per_image: bool = False
    """Whether each image has a label file of its own, named after it."""


COCO = LabelFormat("coco", "COCO")
DEEPSCORES = LabelFormat("deepscores", "DeepScores", is_exported=False, holds_links_and_states=False)
YOLO = LabelFormat("yolo", "YOLO", holds_links_and_states=False, file_per_image=True)
MUNG = LabelFormat("mung", "MuNG", file_per_image=True)
LABEL_STUDIO = LabelFormat("label-studio", "Label Studio JSON")
CSV = LabelFormat("csv", "CSV")

IMPORT_FORMATS = (COCO, DEEPSCORES, YOLO, MUNG, LABEL_STUDIO, CSV)
EXPORT_FORMATS = {each.name: each for each in IMPORT_FORMATS if each.is_exported}
IMPORT_TITLES = f"{', '.join(each.title for each in IMPORT_FORMATS[:-1])} or {IMPORT_FORMATS[-1].title}"
"""The formats that can be imported, as a phrase for a sentence."""

COMPLETE_SCOPES = ("all", "accidentals", NAMED := "named")
"""What imported pages can be said to be complete for: all classes in use, the accidentals, or those the files name."""
