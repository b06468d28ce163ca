"""Labels in the form of MUSCIMA++'s files."""

TAGS = ("Left", "Top", "Width", "Height")


def mung(symbols):
    def node(number, name, box, links):
        sides = "".join(f"<{tag}>{round(side)}</{tag}>" for tag, side in zip(TAGS, box, strict=True))
        return f"<Node><Id>{number}</Id><ClassName>{name}</ClassName>{sides}<Outlinks>{links}</Outlinks></Node>"

    nodes = [node(9999, "keySignature", (0, 0, 1, 1), " ".join(str(s.id) for s in symbols if s.key_signature))]
    for symbol in symbols:
        name = f"accidental{symbol.label.title().replace('_', '')}" if symbol.is_accidental else "noteheadFull"
        nodes.append(
            node(symbol.id, name, symbol.box, " ".join(str(s.id) for s in symbols if s.note_head == symbol.id))
        )
    return f"<Nodes>{''.join(nodes)}</Nodes>"
