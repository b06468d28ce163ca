"""Reading MuNG, the XML of MUSCIMA++."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from lxml import etree
from numpy.typing import NDArray

from staffroom.core.errors import UnusableFileError
from staffroom.core.scores.names import label_named
from staffroom.core.scores.symbols import Box, Symbol

KEY_SIGNATURE = "keySignature"
STATE = "staffroom_state"
"""The key of a node's data item that holds its state of review."""


@dataclass(frozen=True)
class Graph:
    dataset: str
    symbols: tuple[Symbol, ...]
    states: dict[int, str]
    other_classes: Counter[str]


def read_mung(file: Path) -> Graph:
    """The note heads and accidentals, with their links."""
    with _opened(file) as root:
        return _graph(root)


def read_masks(file: Path) -> list[tuple[str, int, int, NDArray[np.bool_]]]:
    """Each node's class, top, left and pixels. A node without a mask fills its box."""
    masks = []
    with _opened(file) as root:
        for node in root.iterfind("Node"):
            top, left, width, height = (int(node.findtext(side, "")) for side in ("Top", "Left", "Width", "Height"))
            runs = np.array(re.findall(r"([01]):(\d+)", node.findtext("Mask", "")) or [(1, width * height)], int)
            mask = np.repeat(runs[:, 0] > 0, runs[:, 1]).reshape(height, width)
            masks.append((node.findtext("ClassName", "").strip(), top, left, mask))
    return masks


@contextmanager
def _opened(file: Path) -> Iterator[etree._Element]:
    """No entity is loaded or expanded."""
    try:
        root = etree.fromstring(file.read_bytes(), etree.XMLParser(resolve_entities=False, no_network=True))
        if root.tag != "Nodes":
            raise ValueError(f"its root is <{root.tag}>, where MuNG 2 has <Nodes>")
        if next(root.iter(etree.Entity), None) is not None:
            raise ValueError("it uses entities, which are not loaded")
        yield root
    except (etree.XMLSyntaxError, ValueError, OverflowError) as error:
        raise UnusableFileError(file, f"not a MuNG file: {error}") from error


def _graph(root: etree._Element) -> Graph:
    symbols, states, others = [], {}, Counter[str]()
    owners: dict[int, int | None] = {}
    for node in root.iterfind("Node"):
        number, name = int(node.findtext("Id", "")), node.findtext("ClassName", "").strip()
        label = label_named(name)
        if label == "note_head" or name == KEY_SIGNATURE:
            owners |= {int(link): number if label else None for link in node.findtext("Outlinks", "").split()}
        if label:
            box = Box(*(round(float(node.findtext(side, ""))) for side in ("Left", "Top", "Width", "Height")))
            symbols.append(Symbol(number, label, box))
            if state := node.findtext(f"Data/DataItem[@key='{STATE}']"):
                states[number] = state.strip()
        elif name != KEY_SIGNATURE:
            others[name] += 1
    linked = tuple(
        replace(symbol, note_head=owners[symbol.id], key_signature=owners[symbol.id] is None)
        if symbol.is_accidental and symbol.id in owners
        else symbol
        for symbol in symbols
    )
    return Graph(root.get("dataset", ""), linked, states, others)
