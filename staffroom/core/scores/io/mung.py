"""Reading MuNG, the XML of MUSCIMA++, in versions 1 and 2."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from lxml import etree
from numpy.typing import NDArray

from staffroom.core.errors import UnusableFileError
from staffroom.core.music.vocabulary import NOTE_HEAD, STANDARD, Vocabulary, shape_named
from staffroom.core.scores.io.images import MAX_PIXELS
from staffroom.core.scores.symbols import Box, Symbol

KEY_SIGNATURE = "keySignature"
KEY_SIGNATURES = (KEY_SIGNATURE, "key_signature")
"""What such a node is called, in versions 2 and 1."""
STATE = "staffroom_state"
"""The key of a node's data item that holds its state of review."""
DERIVED = "derived"
"""The state of a node that only holds links, where it could be taken for a box that someone drew."""

_XML_ID = "{http://www.w3.org/XML/1998/namespace}id"


@dataclass(frozen=True)
class Graph:
    """What Staffroom takes from one MuNG file.

    `states` has the state of review by symbol id, where Staffroom wrote the file. `other_classes` counts the nodes that
    were passed over. `dataset` and `document` are the names that the file gives itself. `places` has each symbol's
    place among all the nodes, by its id.
    """

    dataset: str
    symbols: tuple[Symbol, ...]
    states: dict[int, str]
    other_classes: Counter[str]
    document: str
    places: dict[int, int]


def read_mung(file: Path, vocabulary: Vocabulary = STANDARD) -> Graph:
    """The signs of the vocabulary's classes, with each note head's shape and each accidental's link."""
    with opened(file) as root:
        return graph_of(root, cache(vocabulary.recognise))


def read_masks(file: Path) -> list[tuple[str, int, int, NDArray[np.bool_]]]:
    """Each node's class, top, left and pixels. A node without a mask fills its box."""
    masks = []
    with opened(file) as root:
        for node in root.iter("Node"):
            left, top, width, height = map(int, _box(node))
            runs = np.array(re.findall(r"([01]):(\d{1,9})", node.findtext("Mask", "")) or [(1, width * height)], int)
            if min(width, height) < 0 or not runs[:, 1].sum() == width * height <= MAX_PIXELS:
                raise _InvalidError(f"the mask of the node at line {node.sourceline} does not fit its box")
            masks.append((class_of(node), top, left, np.repeat(runs[:, 0] > 0, runs[:, 1]).reshape(height, width)))
    return masks


class _InvalidError(Exception):
    """What is wrong inside a file, in words for the user."""


@contextmanager
def opened(file: Path) -> Iterator[etree._Element]:
    """The file's root element, as `parse` gives it. A fault inside the block names the file."""
    try:
        yield parse(file.read_bytes())
    except etree.XMLSyntaxError as error:
        raise UnusableFileError(
            file, f"not a MuNG file: its XML is cut off or damaged at line {error.lineno}"
        ) from error
    except _InvalidError as error:
        raise UnusableFileError(file, f"not a MuNG file: {error}") from error


def parse(content: bytes) -> etree._Element:
    """The root element of a file's content, with the tags of version 2. No entity is loaded or expanded."""
    root = etree.fromstring(content.lstrip(), etree.XMLParser(resolve_entities=False, no_network=True))
    if root.tag not in ("Nodes", "CropObjectList"):
        raise _InvalidError(f"its root is <{root.tag}>, where MuNG has <Nodes> or <CropObjectList>")
    # The type stubs of lxml lack `iterentities`.
    declarations: Any = root.getroottree().docinfo.internalDTD
    if next(root.iter(etree.Entity), None) is not None or (declarations and any(declarations.iterentities())):
        raise _InvalidError("it uses entities, which are not loaded")
    if root.tag == "CropObjectList":
        _upgrade(root)
    return root


def _upgrade(root: etree._Element) -> None:
    """Give version 1 the tags of version 2. Class names stay, since not all have a counterpart."""
    etree.strip_tags(root, "CropObjects")
    new_tags = {"CropObjectList": "Nodes", "CropObject": "Node", "MLClassName": "ClassName"}
    for element in list(root.iter(*new_tags)):
        element.tag = new_tags[str(element.tag)]
    # Version 1 names the data set and the document at the start of each node's id.
    first_id = next((node.get(_XML_ID, "") for node in root.iter("Node")), "")
    for attribute, name in zip(("dataset", "document"), first_id.split("___")[:-1], strict=False):
        root.set(attribute, root.get(attribute, name))


def graph_of(root: etree._Element, recognise: Callable[[str], str | None]) -> Graph:
    """As `read_mung`, for a parsed file. `recognise` gives the label for a node's class, or None to pass it over."""
    symbols, states, places, others = [], {}, {}, Counter[str]()
    owners: dict[int, int | None] = {}
    for place, node in enumerate(root.iter("Node")):
        number, name = _number(node, "Id"), class_of(node)
        state = node.findtext(f"Data/DataItem[@key='{STATE}']", "").strip()
        label, is_key = None if state == DERIVED else recognise(name), name in KEY_SIGNATURES
        if label == NOTE_HEAD or is_key:
            links = node.findtext("Outlinks", "").split()
            owners |= {_number(node, "Outlinks", link): None if is_key else number for link in links}
        if label:
            symbols.append(Symbol(number, label, _box(node), shape=shape_named(name) if label == NOTE_HEAD else None))
            places[number] = place
        elif not is_key:
            others[name] += 1
        if state:
            states[number] = state
    linked = tuple(
        replace(symbol, note_head=owners[symbol.id], key_signature=owners[symbol.id] is None)
        if symbol.is_accidental and symbol.id in owners
        else symbol
        for symbol in symbols
    )
    return Graph(root.get("dataset", ""), linked, states, others, root.get("document", ""), places)


def class_of(node: etree._Element) -> str:
    """The node's class, as the file spells it."""
    return (node.findtext("ClassName") or node.findtext("MLClassName", "")).strip()


def _box(node: etree._Element) -> Box:
    return Box(*(_number(node, side) for side in ("Left", "Top", "Width", "Height")))


def _number(node: etree._Element, tag: str, text: str | None = None) -> int:
    """What stands in the tag, or else the part of it that is given."""
    try:
        return round(float(text or node.findtext(tag, "")))
    except (ValueError, OverflowError) as error:
        raise _InvalidError(f"<{tag}> of the node at line {node.sourceline} is missing or not a number") from error
