"""A page's imported MuNG graph, and joining it with one that is imported later."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass

from staffroom.core.annotation.graphs.nodes import Node, NodeList, pack
from staffroom.core.scores.symbols import Symbol, match_boxes

_SAME_NODE = 0.5
"""The least intersection over union at which two files' nodes of one class are taken for one. A judgement."""


@dataclass(frozen=True)
class CarriedGraph:
    """All the nodes that were imported for a page, and the boxes of the workspace that some of them became."""

    packed: bytes
    """Its XML in MuNG 2, as `nodes.pack` gives it."""
    symbols: Mapping[int, Symbol]
    """By a node's place in the file, its box as it was imported, under its id on the page. No edit changes this."""


def joined(older: CarriedGraph, newer: CarriedGraph) -> CarriedGraph:
    """The newer graph, with those nodes of the older one that it lacks. So no import takes a node away."""
    if older.packed == newer.packed:
        return CarriedGraph(newer.packed, {**older.symbols, **newer.symbols})
    old, new = NodeList.unpacked(older.packed), NodeList.unpacked(newer.packed)
    old_symbols, symbols = by_node(old, older), by_node(new, newer)
    pairs = _counterparts(old, new, old_symbols | symbols)
    left_over = [node for node in old.nodes if node not in pairs]
    ids = {node.id: successor.id for node, successor in pairs.items()} | _ids_beside(left_over, new)
    left_over_ids = {node.id for node in left_over}
    for node, successor in pairs.items():
        for kind, numbers in node.links().items():
            for number in filter(left_over_ids.__contains__, numbers):
                successor.add_link(kind, ids[number])
        if node.mask and not successor.mask and node.box == successor.box:
            successor.set("Mask", node.mask)
        if node in old_symbols:
            symbols.setdefault(successor, old_symbols[node])
    for node in left_over:
        node.set("Id", ids[node.id])
        node.change_links(ids.get)
        new.append(node)
    symbols |= old_symbols
    return CarriedGraph(
        pack(new.root), {place: symbols[node] for place, node in enumerate(new.nodes) if node in symbols}
    )


def by_node(nodes: NodeList, graph: CarriedGraph) -> dict[Node, Symbol]:
    """The graph's `symbols`, by the nodes that were read from its XML."""
    return {nodes.nodes[place]: symbol for place, symbol in graph.symbols.items()}


def _ids_beside(nodes: list[Node], graph: NodeList) -> dict[int, int]:
    """The id that each of the nodes gets in the graph: its own, where that is free."""
    used, own = {node.id for node in graph.nodes}, [node.id for node in nodes]
    kept = set(own) - used
    free = (number for number in iter(graph.free_id, None) if number not in kept)
    return {number: number if number in kept else next(free) for number in own}


def _counterparts(old: NodeList, new: NodeList, symbols: Mapping[Node, Symbol]) -> dict[Node, Node]:
    """The new node that stands for each old one, if any does. The surest signs of that are tried first."""
    pairs: dict[Node, Node] = {}

    def unpaired() -> tuple[list[Node], list[Node]]:
        taken = set(pairs.values())
        return [node for node in old.nodes if node not in pairs], [node for node in new.nodes if node not in taken]

    keys: list[Callable[[Node], Hashable]] = [
        lambda node: (node.id, node.name, node.box),
        lambda node: (node.name, node.box),
        lambda node: symbols[node].id if node in symbols else node,
        lambda node: (node.id, node.box),
    ]
    for key in keys:
        olds, news = unpaired()
        waiting = defaultdict(list)
        for node in reversed(news):
            waiting[key(node)].append(node)
        pairs |= {node: waiting[key(node)].pop() for node in olds if waiting[key(node)]}
    # What is left may have been moved. A box of the workspace that has not been paired by now is another box.
    olds, news = unpaired()
    for name in {node.name for node in olds} & {node.name for node in news}:
        before = [node for node in olds if node.name == name and node not in symbols]
        pairs |= _overlapping(before, [node for node in news if node.name == name])
    return pairs


def _overlapping(olds: list[Node], news: list[Node]) -> dict[Node, Node]:
    """Nodes that lie in the same place. With the same id, being near is enough: thin stems hardly overlap."""
    first, second = (
        [Symbol(place, "", box) for place, node in enumerate(nodes) if (box := node.box)] for nodes in (olds, news)
    )
    matches = match_boxes(first, second, _SAME_NODE).items()
    pairs = {olds[first[old].id]: news[second[new].id] for old, new in matches}
    free = {node.id: node for node in set(news) - set(pairs.values())}
    for node in olds:
        if node not in pairs and node.id in free and _are_near(node, free[node.id]):
            pairs[node] = free.pop(node.id)
    return pairs


def _are_near(first: Node, second: Node) -> bool:
    if not ((one := first.box) and (other := second.box)):
        return False
    reach = max(one.width, one.height)
    return all(abs(ours - theirs) <= reach for ours, theirs in zip(one.centre, other.centre, strict=True))
