"""What a finder is asked for: which classes, under which names, and how sure it must be."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

import numpy as np

from staffroom.core.errors import StaffroomError
from staffroom.core.music.vocabulary import STANDARD, Vocabulary

type Classes = Vocabulary | str | Iterable[str] | None
"""A workspace's vocabulary, some names, "all", or None for the note head and the accidentals."""

ALL = "all"
THRESHOLD = 0.42
"""The least peak that gets a box, unless a person has changed the sensitivity."""

_THRESHOLDS = {-1: 0.7, 0: THRESHOLD, 1: 0.15}
"""The least peak by the sensitivity. The two ends are judgements."""


@dataclass(frozen=True)
class Request:
    """The classes that a finder is to give, and the least peak that gets a box."""

    names: Mapping[str, str]
    """For each wanted class of the model's, what it is to be called."""
    vocabulary: Vocabulary
    """The wanted classes, under those names."""
    threshold: float

    @classmethod
    def of(cls, known: Vocabulary, classes: Classes, sensitivity: float = 0.0) -> Request:
        """Match the wanted classes to those that a model knows.

        A vocabulary may hold classes that the model lacks, but a name that it does not know is an error.
        """
        if not min(_THRESHOLDS) <= sensitivity <= max(_THRESHOLDS):
            raise StaffroomError("The sensitivity must lie between -1 and 1.")
        wanted = classes.active if isinstance(classes, Vocabulary) else _named(known, classes)
        names = {name: now for name in known.names if (now := wanted.current_name(name))}
        # Once a class has been merged into one that has learnt its boxes, only that one is asked for.
        absorbed = {name for sign in known for name in sign.former_names}
        names = {
            name: now for name, now in names.items() if name == now or not (name in absorbed or now in STANDARD.names)
        }
        given = Vocabulary(tuple(sign for sign in wanted if sign.name in names.values()))
        return cls(names, given, float(np.interp(sensitivity, list(_THRESHOLDS), list(_THRESHOLDS.values()))))

    def only(self, names: Iterable[str]) -> Request:
        """The same request for just these of the model's classes."""
        return replace(self, names={name: self.names[name] for name in names})

    def wants_any(self, vocabulary: Vocabulary) -> bool:
        """Whether a network with these classes has to run."""
        return not self.names.keys().isdisjoint(vocabulary.names)


def as_named_in(known: Vocabulary, workspace_classes: Vocabulary) -> Vocabulary:
    """A model's classes, under the names that a workspace has given them since the model was trained."""
    now = (workspace_classes[name] if (name := workspace_classes.current_name(each.name)) else each for each in known)
    return Vocabulary(tuple(dict.fromkeys(replace(sign, retired=False) for sign in now)))


def _named(known: Vocabulary, classes: str | Iterable[str] | None) -> Vocabulary:
    if classes is None:
        return Vocabulary(tuple(sign for sign in known if sign.kind in STANDARD.kinds))
    if classes == ALL:
        return known
    names = [classes] if isinstance(classes, str) else list(classes)
    if unknown := [name for name in names if not known.find(name)]:
        raise StaffroomError(f"The model does not know '{unknown[0]}'. Choose from: {', '.join(known.names)}.")
    chosen = {known.find(name) for name in names}
    return Vocabulary(tuple(sign for sign in known if sign in chosen))
