"""MuNG: a graph in which note heads and key signatures link to their accidentals."""

from collections.abc import Collection, Iterator, Sequence
from pathlib import Path, PurePath

from lxml import etree

from staffroom.core.annotation.formats.class_names import ClassNames
from staffroom.core.annotation.formats.document import MAX_BOXES, Document, Draft, is_box
from staffroom.core.annotation.formats.known import MUNG
from staffroom.core.annotation.formats.label_files import InvalidLabelsError, reading
from staffroom.core.annotation.graphs.carried import by_node
from staffroom.core.annotation.graphs.muscima_classes import labelled_kinds
from staffroom.core.annotation.graphs.nodes import NodeList, pack
from staffroom.core.annotation.graphs.revising import revise
from staffroom.core.annotation.images.image_names import ImageName
from staffroom.core.annotation.images.muscima_images import muscima_page
from staffroom.core.annotation.labels import STATES, VERIFIED
from staffroom.core.music.vocabulary import Vocabulary
from staffroom.core.scores.io.mung import DERIVED, Graph, graph_of, opened

STUDIO_FILE = "mung.xml"
"""MuNG Studio keeps each page in a folder of its own, as this file and an `image`."""


def write(documents: Sequence[Document], vocabulary: Vocabulary) -> Iterator[tuple[str, bytes]]:
    """The name and content of an XML file for each page. Imported nodes return, and others have no mask."""
    for document in documents:
        stem = PurePath(document.image).stem
        if carried := document.graph:
            graph = NodeList.unpacked(carried.packed)
            revise(graph, by_node(graph, carried), document.all_labels, document.stored_labels, vocabulary)
        else:
            graph = NodeList(etree.Element("Nodes", dataset="Staffroom", document=stem))
            revise(graph, {}, {}, document.stored_labels, vocabulary)
        yield f"annotations/{stem}.xml", graph.to_xml()


def read(file: Path, classes: ClassNames) -> Draft:
    """The draft for the one image that a MuNG file is about."""
    with reading(file, MUNG.title), opened(file) as root:
        graph = graph_of(root, classes.label)
        if len(graph.symbols) + graph.other_classes.total() > MAX_BOXES:
            raise InvalidLabelsError(f"it has over {MAX_BOXES:,} nodes")
        draft = Draft(file, MUNG, classes, ImageName.from_stem(file.stem), graph=pack(root))
        if file.name.lower() == STUDIO_FILE:
            draft.other_names, draft.title = [ImageName.from_stem("image")], file.absolute().parent.name
        elif graph.document:
            draft.other_names = [ImageName.from_path(graph.document)]
        if muscima_page(file.stem):
            draft.title = file.stem
            # A page that has been through a review here may have open questions.
            if set(graph.states.values()) <= {*VERIFIED, DERIVED}:
                draft.dataset, draft.complete = graph.dataset, labelled_kinds(graph.dataset, classes.vocabulary)
        for name, number in graph.other_classes.items():
            draft.skip_class(name, number)
        _add_nodes(draft, graph)
    return draft


def add_carried_nodes(draft: Draft, packed: bytes, names: Collection[str]) -> None:
    """Add the nodes with these class names to a draft. Nothing has checked them yet, so faulty ones are passed over."""
    graph, ids = NodeList.unpacked(packed), set[int]()
    for node in graph.nodes:
        is_sound = node.box and is_box(node.box) and node.state in (None, *STATES) and node.has_sound_links
        if node.name in names and is_sound and node.id not in ids:
            ids.add(node.id)
        elif node.name in names:
            node.set("ClassName", "")
    _add_nodes(draft, graph_of(graph.root, lambda name: draft.classes.label(name) if name in names else None))


def _add_nodes(draft: Draft, graph: Graph) -> None:
    """Add the graph's symbols to a draft, which notes the node that each came from."""
    for symbol in graph.symbols:
        state, in_key = graph.states.get(symbol.id), symbol.key_signature
        number = draft.add(symbol.id, symbol.label, symbol.box, state, in_key=in_key, shape=symbol.shape)
        draft.link(symbol.id, symbol.note_head)
        if number is not None:
            draft.nodes[graph.places[symbol.id]] = number
