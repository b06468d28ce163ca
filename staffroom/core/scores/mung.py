"""Reading MuNG, the XML of MUSCIMA++."""

from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path

from lxml import etree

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
    """The note heads and accidentals, with their links. No entity is loaded or expanded."""
    try:
        root = etree.fromstring(file.read_bytes(), etree.XMLParser(resolve_entities=False, no_network=True))
        if root.tag != "Nodes":
            raise ValueError(f"its root is <{root.tag}>, where MuNG 2 has <Nodes>")
        if next(root.iter(etree.Entity), None) is not None:
            raise ValueError("it uses entities, which are not loaded")
        return _graph(root)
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
