"""The classes that an import adds to a workspace."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import chain

from staffroom.core.annotation.formats.class_names import ClassNames
from staffroom.core.annotation.formats.document import Draft
from staffroom.core.errors import StaffroomError
from staffroom.core.music.vocabulary import FURTHER, Vocabulary
from staffroom.core.workspace.classes import changes, naming


class ClassesChangedError(StaffroomError):
    """Someone has renamed, merged or retired a class while labels of it were being taken in."""


class ClassPlan:
    """The classes that an import works with: the workspace's own, and the `new` ones with their colours, if any."""

    def __init__(self, own: Vocabulary, new: dict[str, str | None] | None = None) -> None:
        self._new = new or {}
        self._extended = lru_cache(1)(self._extend)
        self.vocabulary = self._extended(own)
        self.added = list(self.vocabulary.names[len(own.names) :])

    def applied_to(self, now: Vocabulary) -> Vocabulary:
        """The workspace's classes as they are `now`, with the new ones. Raises if the import's no longer hold."""
        extended = self._extended(now)
        meanings = {(sign.names, sign.retired) for sign in extended}
        if not all((sign.names, sign.retired) in meanings for sign in self.vocabulary):
            raise ClassesChangedError("Someone changed the workspace's classes during the import. Import again.")
        return extended

    def _extend(self, vocabulary: Vocabulary) -> Vocabulary:
        for name, colour in self._new.items():
            if not vocabulary.find(name):
                vocabulary = changes.added(vocabulary, name, colour)
        return vocabulary


def plan_new_classes(drafts: Sequence[Draft], classes: ClassNames) -> ClassPlan:
    """A class for each name that the drafts have boxes of and the workspace lacks, and each that an export declares.

    The shipped ones come first, and the rest in the order in which the files list them.
    """
    with_boxes = dict.fromkeys(name for draft in drafts for name in draft.unknown)
    listed = chain.from_iterable(dict.fromkeys(tuple(draft.listed) for draft in drafts))
    declared = [name for name in classes.declared.names if not classes.sign(name)]
    unknown = dict.fromkeys([*declared, *filter(with_boxes.__contains__, listed), *with_boxes])
    names = dict.fromkeys(filter(is_usable, map(classes.name_when_added, unknown)))
    colours = classes.declared.colours
    in_order = dict.fromkeys([*filter(names.__contains__, FURTHER.names), *names])
    return ClassPlan(classes.vocabulary, {name: colours.get(name) for name in in_order})


def is_usable(name: str) -> bool:
    """Whether a class can have this name."""
    try:
        naming.checked_name(name)
    except StaffroomError:
        return False
    return True
