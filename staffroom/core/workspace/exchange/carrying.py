"""Keeping each page's imported MuNG nodes, and turning them into boxes once the workspace has their class."""

from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, Row, insert, select

from staffroom.core.annotation.formats import mung
from staffroom.core.annotation.formats.class_names import ClassNames
from staffroom.core.annotation.formats.document import Draft
from staffroom.core.annotation.formats.known import MUNG
from staffroom.core.annotation.graphs.carried import CarriedGraph, joined
from staffroom.core.annotation.graphs.muscima_classes import labelled_kinds
from staffroom.core.annotation.graphs.nodes import NodeList
from staffroom.core.files import OnProgress
from staffroom.core.music.vocabulary import STANDARD
from staffroom.core.scores.symbols import Box, Symbol
from staffroom.core.workspace.exchange.merging import Merged, merge
from staffroom.core.workspace.exchange.new_classes import ClassesChangedError, ClassPlan
from staffroom.core.workspace.exchange.placing import PlacedLabels, fitted
from staffroom.core.workspace.exchange.staging import staging
from staffroom.core.workspace.library import Arrival, Library, StoredPage
from staffroom.core.workspace.review.page_log import PageLog
from staffroom.core.workspace.storage.database import Database
from staffroom.core.workspace.storage.schema import graphs, marks
from staffroom.core.workspace.storage.stored_vocabulary import read_vocabulary


def carried_graph(connection: Connection, page: int) -> CarriedGraph | None:
    """The MuNG nodes that were imported for a page, or None if none were."""
    return _graph(row) if (row := _last_row(connection, page)) else None


def carry(log: PageLog, placed: PlacedLabels, merged: Merged) -> None:
    """Keep all of a MuNG file whose labels have just been merged into the page."""
    draft = placed.draft
    assert draft.graph
    graph = CarriedGraph(draft.graph, _as_stored(log, placed.nodes, merged))
    # An export's manifest knows better than the data set's name what the page is complete for.
    dataset = "" if placed.exported else draft.dataset
    if row := _last_row(log.connection, log.page):
        graph, dataset = joined(_graph(row), graph), dataset or row.dataset
        if (graph, dataset) == (_graph(row), row.dataset):
            return
    _store(log, graph, draft.file.name, dataset, draft.classes)


def adopt_nodes(database: Database, library: Library, on_progress: OnProgress | None = None) -> None:
    """Make boxes of the carried nodes whose class the workspace has by now, on all pages at once.

    If this is interrupted the nodes stay as they were, and the next call takes them in.
    """
    # Whoever changes the classes meanwhile calls this too.
    with suppress(ClassesChangedError):
        with database.reading() as connection:
            classes = ClassNames(read_vocabulary(connection))
            due = list(_pages_due(connection, library, classes))
        if not due:
            return
        arrivals = {page.file: Arrival(library.path_of(page.file), page.name, page.file, []) for page in due}
        with staging(database, library, ClassPlan(classes.vocabulary), arrivals.values()) as stage:
            for done, page in enumerate(due, 1):
                stage.prepare((page.file, page.number), partial(_adopt, classes))
                if on_progress:
                    on_progress(done, len(due))
            stage.publish()


def _pages_due(connection: Connection, library: Library, classes: ClassNames) -> Iterator[StoredPage]:
    """The pages with nodes that now have a class, or that their data set is complete for a new class on."""
    rows = connection.execute(select(graphs.c.page, graphs.c.dataset, graphs.c.waiting)).all()
    pages = {page.id: page for page in library.all_pages()} if rows else {}
    kinds = {dataset: labelled_kinds(dataset, classes.vocabulary) for dataset in {row.dataset for row in rows}}
    for row in rows:
        log = PageLog(connection, row.page, classes.vocabulary)
        if any(map(classes.label, row.waiting)) or _never_marked(log, kinds[row.dataset]):
            yield pages[row.page]


def _never_marked(log: PageLog, kinds: list[str]) -> list[str]:
    """Those of the kinds, beyond the standard ones, that nobody has marked or opened again on the page."""
    if not (further := [kind for kind in kinds if kind not in STANDARD.kinds]):
        return []
    ever = set(log.connection.execute(select(marks.c.kind).where(marks.c.page == log.page)).scalars())
    return [kind for kind in further if ever.isdisjoint(log.vocabulary[kind].names)]


def _adopt(classes: ClassNames, log: PageLog, page: StoredPage) -> Counter[str]:
    row = _last_row(log.connection, log.page)
    assert row
    graph = _graph(row)
    nodes = NodeList.unpacked(graph.packed)
    due = {node.name for place, node in enumerate(nodes.nodes) if place not in graph.symbols} & set(row.waiting)
    due = set(filter(classes.label, due))
    if any(classes.label(name) in STANDARD.names for name in due):
        # A link has two ends. Boxes that are here already are recognised as such.
        due |= {node.name for node in nodes.nodes if classes.label(node.name) in STANDARD.names}
    draft = Draft(Path(row.source), MUNG, classes, None)
    mung.add_carried_nodes(draft, graph.packed, due)
    labels, places = fitted(draft, (page.width, page.height), page.name)
    # Nodes that became boxes of another class before this one was added are not among its boxes.
    elsewhere = {
        classes.label(nodes.nodes[place].name)
        for place, symbol in graph.symbols.items()
        if classes.label(nodes.nodes[place].name) != log.vocabulary.current_name(symbol.label)
    }
    complete = set(_never_marked(log, labelled_kinds(row.dataset, classes.vocabulary))) - elsewhere
    merged = merge(log, page, labels, sorted(complete), row.source, lists_all_links=True)
    if due:
        symbols = {**graph.symbols, **_as_stored(log, places, merged)}
        _store(log, replace(graph, symbols=symbols), row.source, row.dataset, classes)
    return merged.tally


def _as_stored(log: PageLog, nodes: Mapping[int, int], merged: Merged) -> dict[int, Symbol]:
    """The symbol that each node became. A note head whose name states no shape may have been given the model's."""
    symbols = {place: merged.symbols[number] for place, number in nodes.items() if number in merged.symbols}
    shapeless = {symbol.id for symbol in symbols.values() if symbol.is_head and not symbol.shape}
    shapes = {number: label.symbol.shape for number, label in log.all_labels(shapeless).items()} if shapeless else {}
    return {place: replace(symbol, shape=shapes.get(symbol.id, symbol.shape)) for place, symbol in symbols.items()}


def _store(log: PageLog, graph: CarriedGraph, source: str, dataset: str, classes: ClassNames) -> None:
    nodes = NodeList.unpacked(graph.packed).nodes
    names = {node.name for place, node in enumerate(nodes) if place not in graph.symbols}
    row = {
        "page": log.page,
        "source": source.encode(errors="replace").decode(),
        "dataset": dataset,
        "waiting": sorted(name for name in names if not classes.label(name)),
        "symbols": [[place, *vars(symbol).values()] for place, symbol in graph.symbols.items()],
        "xml": graph.packed,
    }
    log.connection.execute(insert(graphs), row)


def _last_row(connection: Connection, page: int) -> Row[Any] | None:
    return connection.execute(select(graphs).where(graphs.c.page == page).order_by(graphs.c.id.desc()).limit(1)).first()


def _graph(row: Row[Any]) -> CarriedGraph:
    symbols = {place: Symbol(number, label, Box(*box), *rest) for place, number, label, box, *rest in row.symbols}
    return CarriedGraph(row.xml, symbols)
