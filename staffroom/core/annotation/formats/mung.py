"""MuNG: a graph in which note heads and key signatures link to their accidentals."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePath

from lxml import etree

from staffroom.core.annotation.formats.document import Document, Draft, around
from staffroom.core.annotation.formats.known import MUNG
from staffroom.core.annotation.formats.label_files import reading
from staffroom.core.annotation.images.image_names import ImageName
from staffroom.core.annotation.images.muscima_images import muscima_page
from staffroom.core.music.vocabulary import Vocabulary
from staffroom.core.scores.io.mung import KEY_SIGNATURE, STATE, read_mung
from staffroom.core.scores.symbols import Box, Symbol

STUDIO_FILE = "mung.xml"
"""MuNG Studio keeps each page in a folder of its own, as this file and an `image`."""


_KEY_SIGN_GAP = 1.5
"""How far a key signature's sign may lie from the one before, across and down, in its own heights. A judgement."""


def write(documents: Sequence[Document], vocabulary: Vocabulary) -> Iterator[tuple[str, bytes]]:
    """The name and content of an XML file for each page.

    Staffroom does not tell filled heads from hollow ones, so each is a "noteheadFull". Nodes have no mask.
    """
    for document in documents:
        stem, symbols = PurePath(document.image).stem, [label.symbol for label in document.labels]
        keys = dict(enumerate(_key_signatures(symbols), len(symbols)))
        owners = {symbol.id: symbol.note_head for symbol in symbols if symbol.note_head is not None}
        owners |= {symbol.id: number for number, members in keys.items() for symbol in members}
        owned = defaultdict(list)
        for member, owner in owners.items():
            owned[owner].append(member)
        root = etree.Element("Nodes", dataset="Staffroom", document=stem)
        for label in document.labels:
            number = label.symbol.id
            inlinks = [owners[number]] if number in owners else []
            node = _node(
                root, number, vocabulary[label.symbol.label].mung_name, label.symbol.box, inlinks, owned[number]
            )
            etree.SubElement(etree.SubElement(node, "Data"), "DataItem", key=STATE, type="str").text = label.state
        for number, members in keys.items():
            _node(root, number, KEY_SIGNATURE, _around(members), [], owned[number])
        yield f"annotations/{stem}.xml", etree.tostring(root, xml_declaration=True, encoding="utf-8", pretty_print=True)


def read(file: Path, vocabulary: Vocabulary) -> Draft:
    """The draft for the one image that a MuNG file is about."""
    with reading(file, MUNG.title):
        graph = read_mung(file, vocabulary)
        draft = Draft(file, MUNG, vocabulary, ImageName.from_stem(file.stem))
        if file.name.lower() == STUDIO_FILE:
            draft.other_names, draft.title = [ImageName.from_stem("image")], file.absolute().parent.name
        elif graph.document:
            draft.other_names = [ImageName.from_path(graph.document)]
        if muscima_page(file.stem):
            draft.title = file.stem
            # MUSCIMA++ labels every symbol of its pages.
            draft.complete = vocabulary.kinds if graph.dataset.startswith("MUSCIMA-pp") else ()
        draft.skipped.update({f"class '{name}'": count for name, count in graph.other_classes.items()})
        for symbol in graph.symbols:
            draft.add(symbol.id, symbol.label, symbol.box, graph.states.get(symbol.id), in_key=symbol.key_signature)
            draft.link(symbol.id, symbol.note_head)
    return draft


def _node(
    root: etree._Element, number: int, name: str, box: Box, inlinks: list[int], outlinks: list[int]
) -> etree._Element:
    node = etree.SubElement(root, "Node")
    values = {"Id": number, "ClassName": name, "Top": box.y, "Left": box.x, "Width": box.width, "Height": box.height}
    links = {"Inlinks": inlinks, "Outlinks": outlinks}
    for tag, value in {**values, **{tag: " ".join(map(str, ids)) for tag, ids in links.items() if ids}}.items():
        etree.SubElement(node, tag).text = str(value)
    return node


def _key_signatures(symbols: Sequence[Symbol]) -> list[list[Symbol]]:
    """Group the signs of key signatures, from left to right. Each joins the group whose last sign is just before it."""
    groups: list[list[Symbol]] = []
    for symbol in sorted((symbol for symbol in symbols if symbol.key_signature), key=lambda symbol: symbol.box.x):
        box, gap = symbol.box, _KEY_SIGN_GAP * symbol.box.height
        near = [group for group in groups if box.x - group[-1].box.x < gap and abs(box.y - group[-1].box.y) < gap]
        if near:
            min(near, key=lambda group: abs(box.y - group[-1].box.y)).append(symbol)
        else:
            groups.append([symbol])
    return groups


def _around(symbols: Sequence[Symbol]) -> Box:
    boxes = [symbol.box for symbol in symbols]
    xs = [x for box in boxes for x in (box.x, box.x + box.width)]
    ys = [y for box in boxes for y in (box.y, box.y + box.height)]
    return Box(*around(xs, ys))
