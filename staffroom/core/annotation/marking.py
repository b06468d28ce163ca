"""What a mark of "complete" still says after classes have been added, renamed, merged or retired.

A mark vouches for the classes that its author had before them, and names these. A class that came of a merge has one
part for each class that went into it, and is marked only where all its parts are.
"""

from collections.abc import Collection, Iterable, Iterator

from staffroom.core.annotation.edits import Mark
from staffroom.core.errors import StaffroomError
from staffroom.core.music.vocabulary import STANDARD, Vocabulary
from staffroom.core.text import listed


def covered_by(mark: Mark, vocabulary: Vocabulary) -> tuple[str, ...]:
    """The parts that a new mark speaks for. It may have waited in a browser since before the classes changed."""
    if mark.kind in vocabulary.kinds:
        kind, seen = mark.kind, mark.classes
    elif (name := vocabulary.current_name(mark.kind)) and name != mark.kind:
        kind, seen = vocabulary[name].kind, mark.classes or (mark.kind,)
    else:
        kinds = listed(vocabulary.active.kinds, " or ")
        raise StaffroomError(f"A page can be complete for {kinds}, not for '{mark.kind}'.")
    if seen is None:
        # Whoever opens a page again doubts the retired classes too.
        return vocabulary.parts_in_use[kind] if mark.complete else vocabulary.parts_of_kind(kind)
    seen_parts = set(parts_named(seen, vocabulary))
    return tuple(part for part in vocabulary.parts_of_kind(kind) if part in seen_parts)


def kind_now(kind: str, vocabulary: Vocabulary) -> str:
    """What a kind is called after any renames. One that was merged away is refused: the other holds more boxes."""
    sign = vocabulary[name] if (name := vocabulary.current_name(kind)) else None
    if sign is None or kind == sign.name:
        return kind
    if kind not in sign.parts[0]:
        raise StaffroomError(f"'{kind}' has been merged into '{sign.name}'. Complete the page for '{sign.kind}'.")
    return sign.kind


def parts_named(names: Iterable[str], vocabulary: Vocabulary) -> Iterator[str]:
    """The parts that stored names stand for. Up to workspace format 4, those were the two standard kinds."""
    for name in names:
        if name in STANDARD.kinds:
            yield from parts_named(STANDARD.parts_in_use[name], vocabulary)
        elif part := vocabulary.part_of(name):
            yield part


def marked_kinds(marked_parts: Collection[str], vocabulary: Vocabulary) -> list[str]:
    """The kinds of which every part in use is marked."""
    return [kind for kind, parts in vocabulary.parts_in_use.items() if all(part in marked_parts for part in parts)]
