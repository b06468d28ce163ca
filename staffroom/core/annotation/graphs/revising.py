"""Writing a page's labels into its MuNG graph. Only what people have changed since the import is touched."""

from collections.abc import Mapping, Sequence

from staffroom.core.annotation.graphs.nodes import OUTLINKS, Node, NodeList, link, unlink
from staffroom.core.annotation.labels import ABSENT, PROPOSED, REJECTED, VERIFIED, Label, Question, standing_labels
from staffroom.core.music.vocabulary import BLACK, HALF, WHOLE, Vocabulary, plain_name
from staffroom.core.scores.io.mung import DERIVED, KEY_SIGNATURE, KEY_SIGNATURES
from staffroom.core.scores.symbols import Box, Symbol

_HEAD_NAMES = {BLACK: "noteheadFull", HALF: "noteheadHalf", WHOLE: "noteheadWhole"}
_KEY_SIGN_GAP = 1.5
"""How far a key signature's sign may lie from the one before, across and down, in its own heights. A judgement."""


def revise(
    graph: NodeList,
    imported: Mapping[Node, Symbol],
    labels: Mapping[int, Label],
    chosen: Sequence[Label],
    vocabulary: Vocabulary,
) -> None:
    """Bring the graph up to date with the page, and add a node for each of the `chosen` labels that has none.

    `imported` has the symbol that each node once became, and `labels` all that the page has now, by id.
    """
    wanted = {label.symbol.id for label in chosen}
    gone = {node for node, symbol in imported.items() if _is_gone(node, labels.get(symbol.id), symbol.id in wanted)}
    graph.remove(gone)
    standing = {label.symbol.id: label for label in standing_labels(list(labels.values()))}
    kept = {node: symbol for node, symbol in imported.items() if node not in gone and symbol.id in standing}
    nodes: dict[int, Node] = {}
    relinked: list[tuple[Node, Symbol]] = []
    for node, before in kept.items():
        label = standing[before.id]
        _update(node, before, label, vocabulary)
        nodes.setdefault(before.id, node)
        if label.symbol.is_accidental and _link_of(label.symbol) != _link_of(before):
            relinked.append((node, label.symbol))
    for label in chosen:
        if (symbol := label.symbol).id not in nodes:
            nodes[symbol.id] = node = graph.add(_name_of(symbol, vocabulary), symbol.box)
            node.set_state(label.state)
            relinked += [(node, symbol)] if symbol.is_accidental else []
    _untie([node for node, _ in relinked], [node for node, before in kept.items() if before.is_head], graph)
    for node, symbol in relinked:
        if symbol.note_head in nodes:
            link(nodes[symbol.note_head], node)
    in_key = [(node, symbol.box) for node, symbol in relinked if symbol.key_signature]
    _tie_to_key_signatures(in_key, graph, vocabulary)


def _is_gone(node: Node, label: Label | None, is_wanted: bool) -> bool:
    if node.state == PROPOSED and not node.mask:
        # A model's box from an earlier export, which an export only has when it is asked for.
        return not is_wanted and not (label and label.state in VERIFIED)
    if node.state and node.state not in VERIFIED:
        # It came in as a proposal. A later model may not propose it, and only a person can take it away.
        return label is not None and label.state == REJECTED
    return label is None or label.state in ABSENT


def _update(node: Node, before: Symbol, label: Label, vocabulary: Vocabulary) -> None:
    symbol = label.symbol
    if symbol.box != before.box:
        node.set_box(symbol.box)
    if not _name_still_fits(node.name, before, symbol, vocabulary):
        node.set("ClassName", _name_of(symbol, vocabulary))
    # Losing its note head puts an accidental's link in question, and not its box.
    is_verified = label.state in VERIFIED or label.question is Question.LOST_HEAD
    if not is_verified or (node.state and node.state not in VERIFIED):
        node.set_state(label.state)


def _name_still_fits(name: str, before: Symbol, symbol: Symbol, vocabulary: Vocabulary) -> bool:
    """Whether the imported name stays. It often says more than the class does, as "flag16thUp" does."""
    sign = vocabulary[symbol.label]
    if before.label not in sign.names or symbol.shape not in (None, before.shape):
        return False
    is_outdated = vocabulary.find(name) == sign and plain_name(name) not in map(plain_name, (sign.name, sign.mung_name))
    return not is_outdated


def _name_of(symbol: Symbol, vocabulary: Vocabulary) -> str:
    name = _HEAD_NAMES.get(symbol.shape or "", vocabulary[symbol.label].mung_name)
    # Someone may have given that very name to a class of their own.
    namesake = vocabulary.find(name)
    return symbol.label if namesake and namesake.name != symbol.label else name


def _link_of(symbol: Symbol) -> tuple[int | None, bool]:
    return symbol.note_head, symbol.key_signature


def _untie(accidentals: Sequence[Node], heads: Sequence[Node], graph: NodeList) -> None:
    """Take away the links that note heads and key signatures have to these accidentals."""
    by_id = {node.id: node for node in accidentals}
    for owner in [*heads, *_key_signatures(graph)] if by_id else ():
        for number in by_id.keys() & owner.links().get(OUTLINKS, ()):
            unlink(owner, by_id[number])


def _key_signatures(graph: NodeList) -> list[Node]:
    return [node for node in graph.nodes if node.name in KEY_SIGNATURES]


def _tie_to_key_signatures(signs: Sequence[tuple[Node, Box]], graph: NodeList, vocabulary: Vocabulary) -> None:
    """Link each sign from the key signature that it stands in, or else from a new one around it and its neighbours."""
    present = [(node, box) for node in _key_signatures(graph) if (box := node.box)]
    homeless = []
    for node, box in signs:
        gaps = {owner: _gap(box, around) for owner, around in present}
        if near := [owner for owner, gap in gaps.items() if gap < box.height / 2]:
            link(min(near, key=gaps.__getitem__), node)
        else:
            homeless.append((node, box))
    for group in _side_by_side(homeless):
        owner = graph.add(KEY_SIGNATURE, _around([box for _, box in group]))
        if vocabulary.find(KEY_SIGNATURE):
            owner.set_state(DERIVED)
        for node, _ in group:
            link(owner, node)


def _side_by_side(signs: Sequence[tuple[Node, Box]]) -> list[list[tuple[Node, Box]]]:
    """Group the signs of key signatures, from left to right. Each joins the group whose last sign is just before it."""
    groups: list[list[tuple[Node, Box]]] = []
    for node, box in sorted(signs, key=lambda sign: sign[1].x):
        gap = _KEY_SIGN_GAP * box.height
        near = [group for group in groups if box.x - group[-1][1].x < gap and abs(box.y - group[-1][1].y) < gap]
        if near:
            min(near, key=lambda group: abs(box.y - group[-1][1].y)).append((node, box))
        else:
            groups.append([(node, box)])
    return groups


def _gap(first: Box, second: Box) -> float:
    """How far two boxes lie apart, across or down. It is negative where they overlap."""
    both = _around([first, second])
    return max(both.width - first.width - second.width, both.height - first.height - second.height)


def _around(boxes: Sequence[Box]) -> Box:
    left, top = min(box.x for box in boxes), min(box.y for box in boxes)
    right, bottom = max(box.x + box.width for box in boxes), max(box.y + box.height for box in boxes)
    return Box(left, top, right - left, bottom - top)
