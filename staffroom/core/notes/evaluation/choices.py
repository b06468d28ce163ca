"""The choices of an experiment on drawn symbols. A command's help lists them, so nothing here loads torch."""

from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Literal


class NotesExperiment(StrEnum):
    """What can be measured. docs/figures.md gives each one's protocol and result."""

    EPISODES = "episodes"
    """Accuracy on random N-way K-shot episodes."""
    TABLE = "table"
    """The same for each cell of the paper's table."""
    ALPHABETS = "alphabets"
    """The same, with all classes of an episode from one alphabet."""
    REFUSAL = "refusal"
    """How well drawings of untaught classes get "none of these"."""
    FINE_TUNING = "fine-tuning"
    """What is gained by tuning the deep GPs in each episode."""
    CURVES = "curves"
    """Learning curves with and without flows and GPs."""
    LATENT = "latent"
    """A map of some classes as the network sees them."""
    LINES = "lines"
    """Grouping and naming the symbols of whole lines."""
    PITCH = "pitch"
    """Finding a note's pitch."""
    STROKES = "strokes"
    """The stroke recogniser against Rubine's classifier."""

    @property
    def needs(self) -> tuple[str, ...]:
        """The paths of a `NotesSetup` without which it cannot run."""
        match self:
            case NotesExperiment.CURVES:
                return ("omniglot",)
            case NotesExperiment.LINES | NotesExperiment.STROKES:
                return ("homus",)
            case NotesExperiment.PITCH:
                return ("homus", "heads")
            case _:
                return ()


@dataclass(frozen=True, kw_only=True)
class NotesSetup:
    """The data and the sizes with which an experiment runs. Each experiment reads only what concerns it."""

    omniglot: Path | None = None
    homus: Path | None = None
    classes: Path | None = None
    """A folder of class folders."""
    split: Literal["test", "validation"] = "test"
    """Which of HOMUS's writers are measured on."""
    heads: Path | None = None
    """A CSV with the true height of note heads in HOMUS."""
    siamese: Path | None = None
    """A Siamese model to compare with, instead of the shipped one."""
    ways: int = 20
    """Classes in an episode."""
    shots: int = 1
    """Examples of each class in an episode."""
    episodes: int = 2000
    seed: int = 0
    steps: int = 1200
    """How long each network of the learning curves trains."""
    backbone: str = "residual"
    """The CNN of those networks."""
    device: str | None = None
    """Where they train."""
