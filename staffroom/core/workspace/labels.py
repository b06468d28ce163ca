"""A model's proposals and the log of people's decisions. The current labels are a view of both."""

import uuid
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import TYPE_CHECKING, Any

from sqlalchemy import Connection, Row, func, select
from sqlalchemy.dialects.sqlite import insert

from staffroom.core.accidentals.detection import Detection, symbols_frame
from staffroom.core.accidentals.linking import likely_note_head
from staffroom.core.accidentals.review import FIRST_ADDED_ID, PROPOSED, Label, renumber, standing_symbols
from staffroom.core.errors import StaffroomError
from staffroom.core.scores.symbols import Box, Symbol
from staffroom.core.workspace.database import Database, now
from staffroom.core.workspace.library import StoredPage
from staffroom.core.workspace.schema import events, proposals, runs

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class ModelRun:
    id: int
    page: int
    model: str
    given_staff_space: float | None
    staff_space: float | None
    staves: list[list[int]]
    reason: str | None
    created: str


@dataclass(frozen=True)
class Edit:
    """A symbol as a person left it. Sending an edit twice stores it once, because of its `key`."""

    symbol: Symbol
    state: str
    builds_on: str | None = None
    """The revision that the author saw."""
    judged_run: int | None = None
    key: str = field(default_factory=lambda: uuid.uuid4().hex)
    tie_to_nearest: bool = False
    """Choose the accidental's note head by its place."""

    @classmethod
    def from_json(cls, edit: dict[str, Any]) -> "Edit":
        """From a label's JSON with a new `revision`. Its `note_head` may be "nearest"."""
        edit = dict(edit)
        head, run, earlier = (edit.get(key) for key in ("note_head", "judged_run", "builds_on"))
        symbol = Symbol(
            int(edit["id"]),
            str(edit["label"]),
            Box(*map(int, edit["box"])),
            float(edit["score"]),
            None if head in (None, "nearest") else int(edit["note_head"]),
            bool(edit.get("key_signature")),
        )
        return cls(
            symbol,
            str(edit["state"]),
            earlier and str(earlier),
            run and int(run),
            str(edit["revision"]),
            head == "nearest",
        )


class Labels:
    def __init__(self, database: Database) -> None:
        self._database = database

    def last_run(self, page: StoredPage) -> ModelRun | None:
        with self._database.reading() as connection:
            return _last_run(connection, page)

    def propose(self, page: StoredPage, detection: Detection) -> ModelRun:
        """Store a model's symbols for the page. No decision changes, and no rejected symbol comes back."""
        with self._database.writing() as connection:
            labels = _current(connection, page)
            decided = [label.symbol for label in labels.values() if label.state != PROPOSED]
            undecided = [label.symbol for label in labels.values() if label.state == PROPOSED]
            earlier = _all_proposals(connection, page)
            judged = [earlier[symbol.id] for symbol in decided if symbol.id in earlier]
            first_free_id = 1 + max((number for number in earlier if number < FIRST_ADDED_ID), default=-1)
            found = renumber(detection.symbols, [judged, decided, undecided], first_free_id)
            run = insert(runs).values(
                page=page.id,
                model=detection.model,
                given_staff_space=detection.page.given_staff_space,
                staff_space=detection.page.survey.staff_space,
                staves=detection.page.survey.staves,
                reason=detection.reason,
                created=now(),
            )
            stored = ModelRun(**connection.execute(run.returning(runs)).mappings().one())
            if found:
                connection.execute(insert(proposals).values(run=stored.id), [_columns(symbol) for symbol in found])
        return stored

    def record(self, page: StoredPage, edits: Sequence[Edit], author: str) -> None:
        """Append the edits to the log: all of them, or none if one is invalid."""
        if not edits:
            return
        append = insert(events).values(page=page.id, author=author, created=now()).on_conflict_do_nothing()
        with self._database.writing() as connection:
            own_runs = set(connection.execute(select(runs.c.id).where(runs.c.page == page.id)).scalars())
            for edit in edits:
                Label(edit.symbol, edit.state).check(page.width, page.height)
                if edit.judged_run not in {None, *own_runs}:
                    raise StaffroomError("The edit judges a run that this page never had.")
                symbol = _tied_to_nearest(connection, page, edit.symbol) if edit.tie_to_nearest else edit.symbol
                origin = {"key": edit.key, "builds_on": edit.builds_on, "judged_run": edit.judged_run}
                connection.execute(append, {**_columns(symbol), "state": edit.state, **origin})

    def current(self, page: StoredPage) -> list[Label]:
        """Each symbol's last decision, or else its last proposal. Rejected symbols are included."""
        with self._database.reading() as connection:
            return list(_current(connection, page).values())

    def to_frame(self, page: StoredPage) -> "pd.DataFrame":
        """The symbols that were not rejected, each with its state."""
        labels = self.current(page)
        frame = symbols_frame(standing_symbols(labels))
        return frame.assign(state=frame["id"].map({label.symbol.id: label.state for label in labels}))

    def to_csv(self, page: StoredPage) -> str:
        return self.to_frame(page).to_csv(index=False)


def _last_run(connection: Connection, page: StoredPage) -> ModelRun | None:
    row = connection.execute(select(runs).where(runs.c.page == page.id).order_by(runs.c.id.desc())).mappings().first()
    return ModelRun(**row) if row else None


def _tied_to_nearest(connection: Connection, page: StoredPage, symbol: Symbol) -> Symbol:
    if not symbol.is_accidental or symbol.key_signature:
        return symbol
    run = _last_run(connection, page)
    others = [other for other in standing_symbols(list(_current(connection, page).values())) if other.id != symbol.id]
    staff_space = (run and run.staff_space) or symbol.box.width
    return replace(symbol, note_head=likely_note_head(symbol.label, symbol.box, others, staff_space))


def _all_proposals(connection: Connection, page: StoredPage) -> dict[int, Symbol]:
    """Each symbol that any run proposed, as it was last proposed."""
    query = select(proposals).join(runs).where(runs.c.page == page.id).order_by(proposals.c.run)
    return {row.symbol: _symbol(row) for row in connection.execute(query)}


def _current(connection: Connection, page: StoredPage) -> dict[int, Label]:
    last_run = select(func.max(runs.c.id)).where(runs.c.page == page.id).scalar_subquery()
    rows = connection.execute(select(proposals).where(proposals.c.run == last_run))
    labels = {row.symbol: Label(_symbol(row)) for row in rows}
    last_events = select(func.max(events.c.id)).where(events.c.page == page.id).group_by(events.c.symbol)
    for row in connection.execute(select(events).where(events.c.id.in_(last_events))):
        if row.state != PROPOSED:
            labels[row.symbol] = Label(_symbol(row), row.state, row.key)
        elif row.symbol in labels:
            labels[row.symbol] = Label(labels[row.symbol].symbol, PROPOSED, row.key)
    # A note head that a person tied an accidental to stays, even if the last run missed it.
    if missed := {label.symbol.note_head for label in labels.values()} - {None, *labels}:
        earlier = _all_proposals(connection, page)
        labels |= {number: Label(symbol) for number, symbol in earlier.items() if number in missed}
    return labels


def _columns(symbol: Symbol) -> dict[str, Any]:
    columns = asdict(symbol)
    columns["symbol"] = columns.pop("id")
    return columns


def _symbol(row: Row[Any]) -> Symbol:
    return Symbol(row.symbol, row.label, Box(*row.box), row.score, row.note_head, row.key_signature)
