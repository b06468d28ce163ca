"""Which class of the workspace a label file means by a name."""

from functools import cache

from staffroom.core.music.vocabulary import FURTHER, SignClass, Vocabulary

_NONE = Vocabulary(())


class ClassNames:
    """Looks up the class names of one import among the classes of a `vocabulary`.

    `declared` has the classes of the workspace that exported the files, where they say so. Its "diamond notehead" is
    then known to be a class of its own, and is not taken for a note head.
    """

    def __init__(self, vocabulary: Vocabulary, declared: Vocabulary = _NONE) -> None:
        self.vocabulary = vocabulary
        self.declared = declared
        self.sign = cache(self._sign)
        """The class that a name stands for, even a retired one. None if there is none."""

    def label(self, name: str) -> str | None:
        """The name of the class in use that a name stands for, or None if there is none."""
        return sign.name if (sign := self.sign(name)) and not sign.retired else None

    def name_when_added(self, name: str) -> str:
        """What the class would be called that is made for an unknown name: "g_clef" for "gClef"."""
        return self.declared.recognise(name) or FURTHER.recognise(name) or name

    def _sign(self, name: str) -> SignClass | None:
        if sign := self.vocabulary.find(name):
            return sign
        if theirs := self.declared.recognise(name):
            # They may have renamed a class that still has its old name here.
            return next(filter(None, map(self.vocabulary.find, reversed(self.declared[theirs].parts[0]))), None)
        return self.vocabulary[label] if (label := self.vocabulary.recognise(name)) else None
