"""Reading MuNG, the XML of MUSCIMA++, in versions 1 and 2."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np
from lxml import etree
from numpy.typing import NDArray

from staffroom.core.errors import UnusableFileError
from staffroom.core.music.vocabulary import NOTE_HEAD, STANDARD, Vocabulary, shape_named
from staffroom.core.scores.io.images import MAX_PIXELS
from staffroom.core.scores.symbols import Box, Symbol

KEY_SIGNATURE = "keySignature"
STATE = "staffroom_state"
"""The key of a node's data item that holds its state of review."""

_NODES = {"Nodes": "Node", "CropObjectList": "CropObject"}
"""What the root and a node are called, in versions 2 and 1."""
_KEY_SIGNATURES = (KEY_SIGNATURE, "key_signature")
_XML_ID = "{http://www.w3.org/XML/1998/namespace}id"


@dataclass(frozen=True)
class Graph:
    """What Staffroom takes from one MuNG file.

    `states` has the state of review by symbol id, where Staffroom wrote the file. `other_classes` counts the nodes that
    were passed over. `dataset` and `document` are the names that the file gives itself.
    """

    dataset: str
    symbols: tuple[Symbol, ...]
    states: dict[int, str]
    other_classes: Counter[str]
    document: str


def read_mung(file: Path, vocabulary: Vocabulary = STANDARD) -> Graph:
    """The signs of the vocabulary's classes, with each note head's shape and each accidental's link."""
    with _opened(file) as root:
        return _graph(root, vocabulary)


def read_masks(file: Path) -> list[tuple[str, int, int, NDArray[np.bool_]]]:
    """Each node's class, top, left and pixels. A node without a mask fills its box."""
    masks = []
    with _opened(file) as root:
        for node in _nodes(root):
            left, top, width, height = map(int, _box(node))
            runs = np.array(re.findall(r"([01]):(\d{1,9})", node.findtext("Mask", "")) or [(1, width * height)], int)
            if min(width, height) < 0 or not runs[:, 1].sum() == width * height <= MAX_PIXELS:
                raise _InvalidError(f"the mask of the node at line {node.sourceline} does not fit its box")
            masks.append((_class(node), top, left, np.repeat(runs[:, 0] > 0, runs[:, 1]).reshape(height, width)))
    return masks


class _InvalidError(Exception):
    """What is wrong inside a file, in words for the user."""


@contextmanager
def _opened(file: Path) -> Iterator[etree._Element]:
    """The file's root element. No entity is loaded or expanded, and a fault inside the block names the file."""
    try:
        root = etree.fromstring(file.read_bytes().lstrip(), etree.XMLParser(resolve_entities=False, no_network=True))
        if root.tag not in _NODES:
            raise _InvalidError(f"its root is <{root.tag}>, where MuNG has <Nodes> or <CropObjectList>")
        if next(root.iter(etree.Entity), None) is not None:
            raise _InvalidError("it uses entities, which are not loaded")
        yield root
    except etree.XMLSyntaxError as error:
        raise UnusableFileError(
            file, f"not a MuNG file: its XML is cut off or damaged at line {error.lineno}"
        ) from error
    except _InvalidError as error:
        raise UnusableFileError(file, f"not a MuNG file: {error}") from error


def _graph(root: etree._Element, vocabulary: Vocabulary) -> Graph:
    symbols, states, others = [], {}, Counter[str]()
    owners: dict[int, int | None] = {}
    recognise = cache(vocabulary.recognise)
    for node in _nodes(root):
        number, name = _number(node, "Id"), _class(node)
        label, is_key = recognise(name), name in _KEY_SIGNATURES
        if label == NOTE_HEAD or is_key:
            links = node.findtext("Outlinks", "").split()
            owners |= {_number(node, "Outlinks", link): number if label else None for link in links}
        if label:
            symbols.append(Symbol(number, label, _box(node), shape=shape_named(name) if label == NOTE_HEAD else None))
            if state := node.findtext(f"Data/DataItem[@key='{STATE}']"):
                states[number] = state.strip()
        elif not is_key:
            others[name] += 1
    linked = tuple(
        replace(symbol, note_head=owners[symbol.id], key_signature=owners[symbol.id] is None)
        if symbol.is_accidental and symbol.id in owners
        else symbol
        for symbol in symbols
    )
    # MuNG 1 names the data set at the start of each node's id.
    dataset = root.get("dataset") or next((node.get(_XML_ID, "").partition("___")[0] for node in _nodes(root)), "")
    return Graph(dataset, linked, states, others, root.get("document", ""))


def _nodes(root: etree._Element) -> Iterator[etree._Element]:
    return root.iter(_NODES[root.tag])


def _class(node: etree._Element) -> str:
    return (node.findtext("ClassName") or node.findtext("MLClassName", "")).strip()


def _box(node: etree._Element) -> Box:
    return Box(*(_number(node, side) for side in ("Left", "Top", "Width", "Height")))


def _number(node: etree._Element, tag: str, text: str | None = None) -> int:
    """What stands in the tag, or else the part of it that is given."""
    try:
        return round(float(text or node.findtext(tag, "")))
    except (ValueError, OverflowError) as error:
        raise _InvalidError(f"<{tag}> of the node at line {node.sourceline} is missing or not a number") from error
