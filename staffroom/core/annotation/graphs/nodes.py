"""Changing the nodes of a MuNG graph in their XML, so that whatever is not changed stays as it was written."""

import zlib
from collections.abc import Callable, Iterable
from itertools import count

from lxml import etree

from staffroom.core.scores.io.mung import STATE, class_of, parse
from staffroom.core.scores.symbols import Box

INLINKS, OUTLINKS = "Inlinks", "Outlinks"

_SIDES = ("Left", "Top", "Width", "Height")
_ORDER = ("Id", "ClassName", "Top", "Left", "Width", "Height", "Mask", INLINKS, OUTLINKS, "Data")
"""The order in which MuNG's schema wants a node's parts."""


class Node:
    """One node of a graph. Its id and links are whole numbers, and what cannot be read as one is left alone."""

    def __init__(self, element: etree._Element) -> None:
        self.element = element

    @property
    def id(self) -> int:
        """What links call it."""
        return round(float(self.element.findtext("Id", "")))

    @property
    def name(self) -> str:
        """Its class, as the file spells it."""
        return class_of(self.element)

    @property
    def box(self) -> Box | None:
        """Its box as the file states it, or None if that is not four numbers."""
        sides = [_whole(self.element.findtext(side, "")) for side in _SIDES]
        numbers = [side for side in sides if side is not None]
        return Box(*numbers) if len(numbers) == len(sides) else None

    @property
    def mask(self) -> str | None:
        """Its pixels in MuNG's notation, if it has any."""
        return self.element.findtext("Mask") or None

    @property
    def state(self) -> str | None:
        """Its state of review, if Staffroom has written one."""
        return self.element.findtext(f"Data/DataItem[@key='{STATE}']", "").strip().lower() or None

    @property
    def has_sound_links(self) -> bool:
        """Whether all that it links to is written as a number."""
        return None not in map(_whole, self.element.findtext(OUTLINKS, "").split())

    def set(self, tag: str, text: object) -> None:
        """Give one of its parts, such as "ClassName", a new value."""
        self._part(tag).text = str(text)

    def set_box(self, box: Box) -> None:
        """Move it. Its mask would no longer fit, so that goes."""
        for side, value in zip(_SIDES, box, strict=True):
            self.set(side, round(value))
        etree.strip_elements(self.element, "Mask")

    def set_state(self, state: str) -> None:
        """Note its state of review among its data."""
        self._item(STATE, "str").text = state

    def links(self) -> dict[str, list[int]]:
        """The ids that it is linked with: under `INLINKS`, `OUTLINKS` and data keys such as "precedence_inlinks"."""
        return {
            kind: [number for number in map(_whole, (holder.text or "").split()) if number is not None]
            for kind, holder in self._link_holders().items()
        }

    def add_link(self, kind: str, number: int) -> None:
        """Add a link of a kind that `links` names, unless it is there."""
        if number not in self.links().get(kind, ()):
            holder = self._part(kind) if kind in (INLINKS, OUTLINKS) else self._item(kind, "list[int]")
            holder.text = " ".join([*(holder.text or "").split(), str(number)])

    def change_links(self, change: Callable[[int], int | None], kind: str | None = None) -> None:
        """Replace each linked id by what `change` makes of it, and drop it if that is None. `kind` narrows that."""
        for own_kind, holder in self._link_holders().items():
            before = (holder.text or "").split()
            numbers = list(map(_whole, before))
            changed = [number if number is None else change(number) for number in numbers]
            if kind not in (None, own_kind) or changed == numbers:
                continue
            after = [word if old is None else new for word, old, new in zip(before, numbers, changed, strict=True)]
            holder.text = " ".join(str(link) for link in after if link is not None)
            if not holder.text:
                _detach(holder)

    def _link_holders(self) -> dict[str, etree._Element]:
        tags = {str(part.tag): part for part in self.element.iterchildren(INLINKS, OUTLINKS)}
        items = {item.get("key", ""): item for item in self.element.iterfind("Data/DataItem")}
        return tags | {key: item for key, item in items.items() if key.endswith(("_inlinks", "_outlinks"))}

    def _part(self, tag: str) -> etree._Element:
        if (part := self.element.find(tag)) is None:
            later = self.element.iterchildren(*_ORDER[_ORDER.index(tag) :])
            place = next(map(self.element.index, later), len(self.element))
            self.element.insert(place, part := etree.Element(tag))
        return part

    def _item(self, key: str, type_name: str) -> etree._Element:
        data = self._part("Data")
        item = next((item for item in data.iterfind("DataItem") if item.get("key") == key), None)
        return etree.SubElement(data, "DataItem", key=key, type=type_name) if item is None else item


class NodeList:
    """The nodes of one file in MuNG 2, in the file's order."""

    def __init__(self, root: etree._Element) -> None:
        self.root = root
        self.nodes = [Node(element) for element in root.iter("Node")]
        # An id that was removed, or that only a link names, is never given to another node.
        named = [number for node in self.nodes for links in ([node.id], *node.links().values()) for number in links]
        self._free_ids = count(max(named, default=-1) + 1)

    @classmethod
    def unpacked(cls, packed: bytes) -> NodeList:
        """The nodes in what `pack` gave."""
        return cls(parse(zlib.decompress(packed)))

    def to_xml(self) -> bytes:
        """The content of its file."""
        etree.indent(self.root)
        return etree.tostring(self.root, xml_declaration=True, encoding="utf-8", pretty_print=True)

    def free_id(self) -> int:
        """An id that nothing in the graph uses."""
        return next(self._free_ids)

    def add(self, name: str, box: Box) -> Node:
        """Add a node without a mask or links, under a new id."""
        node = Node(etree.Element("Node"))
        node.set("Id", self.free_id())
        node.set("ClassName", name)
        node.set_box(box)
        self.append(node)
        return node

    def append(self, node: Node) -> None:
        """Add a node as it is."""
        self.root.append(node.element)
        self.nodes.append(node)

    def remove(self, nodes: Iterable[Node]) -> None:
        """Take nodes out, and with them every link to them."""
        if not (gone := set(nodes)):
            return
        self.nodes = [node for node in self.nodes if node not in gone]
        ids = {node.id for node in gone} - {node.id for node in self.nodes}
        for node in gone:
            _detach(node.element)
        for node in self.nodes:
            node.change_links(lambda number: None if number in ids else number)


def pack(root: etree._Element) -> bytes:
    """A graph's XML, compressed. Its masks are large, and an import or export holds many graphs at once."""
    return zlib.compress(etree.tostring(root))


def link(start: Node, end: Node) -> None:
    """Add a link. MuNG lists it at both ends."""
    start.add_link(OUTLINKS, end.id)
    end.add_link(INLINKS, start.id)


def unlink(start: Node, end: Node) -> None:
    """Undo `link`."""
    start.change_links(lambda number: None if number == end.id else number, OUTLINKS)
    end.change_links(lambda number: None if number == start.id else number, INLINKS)


def _detach(element: etree._Element) -> None:
    if (parent := element.getparent()) is not None:
        parent.remove(element)


def _whole(text: str) -> int | None:
    try:
        return round(float(text))
    except ValueError, OverflowError:
        return None
