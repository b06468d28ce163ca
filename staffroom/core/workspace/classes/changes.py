"""The rules for changing a vocabulary. Each function returns a new one, and stores nothing.

A name belongs to its class for good, also after a rename or a merge. That is why decisions never need rewriting.
"""

from collections.abc import Iterable
from dataclasses import replace

from staffroom.core.errors import StaffroomError
from staffroom.core.music.vocabulary import FURTHER, STANDARD, SignClass, Vocabulary
from staffroom.core.workspace.classes import naming

MAX_CLASSES = 1000


def existing(vocabulary: Vocabulary, name: str) -> SignClass:
    """The class that is now called so. A former name is refused, since whoever uses it has not seen the change."""
    sign = vocabulary.find(name)
    if sign is None:
        raise StaffroomError(f"There is no class '{name}'.")
    if not sign.is_called(name):
        raise StaffroomError(f"'{name}' has been renamed or merged. Its boxes now belong to '{sign.name}'.")
    return sign


def added(vocabulary: Vocabulary, name: str, colour: str | None = None, key: str | None = None) -> Vocabulary:
    """With a new class at the end. The name of a shipped class, such as "g_clef", brings that class."""
    name = naming.checked_name(name)
    _require_free(vocabulary, name)
    if len(vocabulary.names) >= MAX_CLASSES:
        raise StaffroomError(f"A workspace can have at most {MAX_CLASSES:,} classes.")
    sign = FURTHER.find(name) or SignClass(name, name, naming.next_colour(vocabulary), "", naming.glyph_for(name), name)
    key = naming.next_key(vocabulary) if key is None else key
    return restyled(Vocabulary((*vocabulary, sign)), sign.name, colour, key)


def including(vocabulary: Vocabulary, names: Iterable[str]) -> Vocabulary:
    """With a new class for each of these names that no class has or had."""
    for name in names:
        if not vocabulary.find(name):
            vocabulary = added(vocabulary, name)
    return vocabulary


def renamed(vocabulary: Vocabulary, name: str, new_name: str) -> Vocabulary:
    """With a class under another name. Under the name of a shipped class it becomes that class."""
    old, new_name = existing(vocabulary, name), naming.checked_name(new_name)
    if new_name == old.name:
        return vocabulary
    _require_not_released(old, "renamed")
    is_its_own = vocabulary.find(new_name) == old
    if not is_its_own:
        _require_free(vocabulary, new_name)
    shipped = None if is_its_own else FURTHER.find(new_name)
    if any(each in FURTHER.names for each in old.names):
        if shipped:
            raise StaffroomError(f"'{shipped.name}' is another shipped class. Add it, and merge the two if you wish.")
        new = replace(old, name=new_name)
    elif shipped:
        other_names = _either(old.other_names, shipped.other_names)
        new = replace(old, name=shipped.name, glyph=shipped.glyph, mung_name=shipped.mung_name, other_names=other_names)
    else:
        new = replace(old, name=new_name, glyph=naming.glyph_for(new_name), mung_name=new_name)
    former_names = tuple(each for each in old.names if each != new.name)
    return _with(vocabulary, old, replace(new, kind=new.name, former_names=former_names))


def merged(vocabulary: Vocabulary, name: str, into: str) -> Vocabulary:
    """Without one class, whose names and boxes now belong to another."""
    source, target = existing(vocabulary, name), existing(vocabulary, into)
    if source == target:
        raise StaffroomError("A class cannot be merged into itself.")
    _require_not_released(source, "merged into another")
    if target.retired:
        raise StaffroomError(f"'{target.name}' is retired. Restore it first.")
    joined = replace(
        target,
        former_names=(*target.former_names, *source.names),
        merged=(*target.merged, *source.parts),
        other_names=_either(target.other_names, source.other_names),
    )
    return Vocabulary(tuple(joined if sign == target else sign for sign in vocabulary if sign != source))


def retired(vocabulary: Vocabulary, names: Iterable[str], retire: bool = True) -> Vocabulary:
    """With these classes out of use, or with `retire=False` in use again."""
    chosen = {existing(vocabulary, name).name for name in names}
    changed = Vocabulary(tuple(replace(sign, retired=retire) if sign.name in chosen else sign for sign in vocabulary))
    if not changed.active.names:
        raise StaffroomError("A workspace needs at least one class. Add your own before you retire the last.")
    return changed


def restyled(vocabulary: Vocabulary, name: str, colour: str | None = None, key: str | None = None) -> Vocabulary:
    """With another colour or key for a class. None leaves either as it is, and the key "" takes the key away."""
    old = existing(vocabulary, name)
    colour = old.colour if colour is None else naming.checked_colour(colour)
    key = old.key if key is None else naming.checked_key(key)
    if holder := next((sign for sign in vocabulary if key and sign.key == key and sign != old), None):
        if not holder.retired:
            raise StaffroomError(f"The key {key.upper()} already chooses '{holder.name}'.")
        vocabulary = _with(vocabulary, holder, replace(holder, key=""))
    return _with(vocabulary, old, replace(old, colour=colour, key=key))


def _with(vocabulary: Vocabulary, old: SignClass, new: SignClass) -> Vocabulary:
    return Vocabulary(tuple(new if sign.name == old.name else sign for sign in vocabulary))


def _either(*patterns: str) -> str:
    """A regular expression that matches what any of these does."""
    return "|".join(dict.fromkeys(filter(None, patterns)))


def _require_free(vocabulary: Vocabulary, name: str) -> None:
    if (holder := vocabulary.find(name)) is None:
        return
    if not holder.is_called(name):
        raise StaffroomError(
            f"'{name}' is a former name of '{holder.name}', which earlier decisions still use. Choose another name."
        )
    advice = " It is retired: restore it to use it again." if holder.retired else ""
    raise StaffroomError(f"There is already a class '{holder.name}'.{advice}")


def _require_not_released(sign: SignClass, change: str) -> None:
    if sign.name in STANDARD.names:
        raise StaffroomError(
            f"'{sign.name}' cannot be {change}: models and exports rely on the first six classes. You can retire it."
        )
