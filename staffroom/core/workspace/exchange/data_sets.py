"""Sorting an export's pages into data sets, by the classes that they are complete for and by a split."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

from staffroom.core.annotation.formats.document import Document
from staffroom.core.annotation.splitting import deal
from staffroom.core.errors import StaffroomError
from staffroom.core.music.vocabulary import ACCIDENTAL_KIND, FURTHER, HEAD_KIND, STANDARD, SignClass, Vocabulary
from staffroom.core.text import counted, listed
from staffroom.core.workspace.library import StoredPage


class Coverage(StrEnum):
    """How fully a page is labelled. No format can say that, so an export keeps these in data sets of their own."""

    COMPLETE = "complete"
    SOME_CLASSES = "some-classes"
    WITHOUT_NOTE_HEADS = "without-note-heads"
    ACCIDENTALS_ONLY = "accidentals-only"
    PARTIAL = "partial"

    @classmethod
    def of(cls, complete: frozenset[str], boxed: Collection[str], vocabulary: Vocabulary) -> Coverage:
        """That of a page which is `complete` for some of the vocabulary's kinds, and has boxes of those in `boxed`."""
        if complete.issuperset(vocabulary.active.kinds):
            return cls.COMPLETE
        # Accidentals bring their note heads along. A box of any other unfinished class would mislead a trainer.
        brings_heads = ACCIDENTAL_KIND in complete and HEAD_KIND in set(vocabulary.active.kinds) - complete
        if complete <= {HEAD_KIND} or set(boxed) - complete - ({HEAD_KIND} if brings_heads else set()):
            return cls.PARTIAL
        if not brings_heads:
            return cls.SOME_CLASSES
        return cls.ACCIDENTALS_ONLY if complete == {ACCIDENTAL_KIND} else cls.WITHOUT_NOTE_HEADS


@dataclass(frozen=True)
class OutgoingPage:
    """A page on its way into an export."""

    stored: StoredPage
    document: Document
    complete: frozenset[str]
    as_stored: bool
    """Whether the workspace's file can be copied as it is. Otherwise the page is written as a PNG."""


@dataclass(frozen=True)
class DataSet:
    """Pages that are labelled equally fully, with the classes that their files list."""

    scope: Coverage
    folder: str
    """Where it lies in the export: empty, or a name and a slash."""
    complete: frozenset[str]
    """The kinds that all its pages are known to be complete for."""
    vocabulary: Vocabulary
    pages: list[OutgoingPage]


def for_export(vocabulary: Vocabulary, kinds: Collection[str]) -> Vocabulary:
    """The classes of these kinds as an export numbers them: the first six, the further shipped ones, and the rest.

    The first six keep their places, so those of them that are left out stay as retired ones.
    """

    def place(sign: SignClass) -> int:
        shipped = [FURTHER.names.index(name) for name in sign.parts[0] if name in FURTHER.names]
        return min(shipped, default=len(FURTHER.names))

    first = [replace(sign, retired=sign.retired or sign.kind not in kinds) for sign in vocabulary if _is_standard(sign)]
    rest = [sign for sign in vocabulary.active if sign.kind in kinds and not _is_standard(sign)]
    return Vocabulary((*first, *sorted(rest, key=place)))


def kinds_named(names: Iterable[str], vocabulary: Vocabulary) -> set[str]:
    """The kinds that these names of classes or kinds stand for. So one accidental brings the other four."""
    kinds, active = set(), vocabulary.active
    for name in names:
        sign = active.find(name)
        if not (sign or name in active.kinds):
            raise StaffroomError(f"There is no class '{name}' in use. Choose from: {listed(active.names)}.")
        kinds.add(sign.kind if sign else name)
    if not kinds:
        raise StaffroomError("Name at least one class to export.")
    return kinds


def sort_into_sets(pages: Iterable[OutgoingPage], vocabulary: Vocabulary) -> list[DataSet]:
    """A data set for each group of classes that some pages are complete for, the most complete first."""
    groups: dict[tuple[Coverage, frozenset[str]], list[OutgoingPage]] = defaultdict(list)
    for page in pages:
        scope = Coverage.of(page.complete, {label.symbol.kind for label in page.document.stored_labels}, vocabulary)
        groups[scope, frozenset() if scope is Coverage.PARTIAL else page.complete].append(page)
    sets, seen = [], Counter[Coverage]()
    for scope, complete in sorted(groups, key=lambda key: (list(Coverage).index(key[0]), -len(groups[key]))):
        seen[scope] += 1
        name = scope if seen[scope] == 1 else f"{scope}-{seen[scope]}"
        kinds = {
            Coverage.PARTIAL: set(vocabulary.kinds),
            Coverage.ACCIDENTALS_ONLY: complete | {HEAD_KIND},
            Coverage.WITHOUT_NOTE_HEADS: complete | {HEAD_KIND},
        }.get(scope, complete)
        folder = "" if scope is Coverage.COMPLETE else f"{name}/"
        sets.append(DataSet(scope, folder, complete, for_export(vocabulary, kinds), groups[scope, complete]))
    return sets


@dataclass(frozen=True)
class Split:
    """Where a split puts each page, by the page's id."""

    documents: dict[int, int]
    """The number of its document."""
    subsets: dict[int, str]
    is_cautious: bool
    """Whether images from one folder or series were kept together."""


def split_pages(sets: Sequence[DataSet], groupings: Sequence[dict[int, int]], shares: Mapping[str, float]) -> Split:
    """Split each data set, with no document in two subsets of the whole export.

    Each of the `groupings` gives the pages their documents. The first is taken that leaves enough of them.
    """

    def sizes(data_set: DataSet, documents: dict[int, int]) -> Counter[int]:
        # A file's hash is as good as chance, and does not depend on the order in which pages were added.
        pages = sorted((page.stored for page in data_set.pages), key=lambda page: (page.file, page.number))
        return Counter(documents[page.id] for page in pages)

    enough = (each for data_set in sets for each in groupings if len(sizes(data_set, each)) >= len(shares))
    if (documents := next(enough, None)) is None:
        most = counted(max(len(sizes(data_set, groupings[-1])) for data_set in sets), "document")
        where = "The export has" if len(sets) == 1 else "Among pages that are equally complete, the export has"
        raise StaffroomError(
            f"A split into {len(shares)} sets needs at least {len(shares)} documents. {where} only {most}, since the "
            "pages of one file, and copies of one page, stay together. Label more, or export without a split."
        )
    dealt: dict[int, str] = {}
    for data_set in sets:
        dealt |= deal(sizes(data_set, documents), shares, dealt)
    return Split(documents, {page: dealt[number] for page, number in documents.items()}, documents == groupings[0])


def _is_standard(sign: SignClass) -> bool:
    return sign.name in STANDARD.names
