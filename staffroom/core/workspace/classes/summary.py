"""How many boxes each class has, and on which pages it is complete."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from sqlalchemy import Connection, select

from staffroom.core.annotation.labels import OPEN, VERIFIED
from staffroom.core.annotation.progress import summed_up
from staffroom.core.music.vocabulary import SignClass
from staffroom.core.workspace.library import IN_REVIEW
from staffroom.core.workspace.storage.schema import pages, progress
from staffroom.core.workspace.storage.stored_vocabulary import read_vocabulary

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class ClassSummary:
    """How far the pages in the review are for one class."""

    sign: SignClass
    verified: int
    to_check: int
    """How many of its boxes are proposed, unsure or disputed."""
    complete_pages: frozenset[int]
    """The ids of the pages that are complete for it. A retired class has none."""

    def pages_reopened_by_merging(self, other: ClassSummary) -> int:
        """How many pages are complete for only one of the two classes, and so would not be for both as one."""
        return len(self.complete_pages ^ other.complete_pages)


def summarise(connection: Connection) -> list[ClassSummary]:
    """A summary of each class, retired ones included, in their order."""
    vocabulary = read_vocabulary(connection)
    verified, to_check = Counter[str | None](), Counter[str | None]()
    complete: dict[str, set[int]] = defaultdict(set)
    for row in connection.execute(select(progress).join(pages).where(IN_REVIEW)).all():
        for stored_name, by_state in row.counts.items():
            name = vocabulary.current_name(stored_name)
            verified[name] += sum(number for state, number in by_state.items() if state in VERIFIED)
            to_check[name] += sum(number for state, number in by_state.items() if state in OPEN)
        _, kinds = summed_up(row.counts, row.complete, vocabulary)
        for kind in kinds:
            complete[kind].add(row.page)
    return [
        ClassSummary(
            sign, verified[sign.name], to_check[sign.name], frozenset(() if sign.retired else complete[sign.kind])
        )
        for sign in vocabulary
    ]


def summary_frame(summaries: Iterable[ClassSummary]) -> pd.DataFrame:
    """A row for each of these classes."""
    import pandas as pd

    columns = ["colour", "name", "key", "verified", "to_check", "complete_pages", "former_names", "retired"]
    rows = [
        (
            each.sign.colour,
            each.sign.name,
            each.sign.key,
            each.verified,
            each.to_check,
            len(each.complete_pages),
            ", ".join(each.sign.former_names),
            each.sign.retired,
        )
        for each in summaries
    ]
    return pd.DataFrame(rows, columns=columns)
