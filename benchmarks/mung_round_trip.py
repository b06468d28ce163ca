"""Imports every page of MUSCIMA++, exports it as MuNG, and counts the nodes that return unchanged.

    python benchmarks/mung_round_trip.py MUSCIMA_PP CVC_MUSCIMA [--pages N]

Both sides are read by the `mung` library, which shares no code with Staffroom. A node has returned if its id, class
name, box, mask, inlinks, outlinks and data are the same, and so are the names of its data set and document.
"""

import argparse
import sys
import tempfile
import time
from pathlib import Path

from mung.io import read_nodes_from_file

from staffroom import Workspace


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("labels", type=Path, help="The folder of MUSCIMA++.")
    parser.add_argument("images", type=Path, help="The folder of CVC-MUSCIMA.")
    parser.add_argument("--pages", type=int, help="Take only so many pages.")
    options = parser.parse_args()
    files = sorted(options.labels.rglob("CVC-MUSCIMA_*.xml"))[: options.pages]
    originals = {file.name: nodes_in(file) for file in files}
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        plain, extended = Workspace(folder / "plain"), Workspace(folder / "extended")
        steps = {
            "six classes": (plain, lambda: plain.import_labels(*files, images=options.images)),
            "the shipped classes added afterwards": (plain, plain.classes.add_shipped),
            "--new-classes": (
                extended,
                lambda: extended.import_labels(*files, images=options.images, new_classes=True),
            ),
        }
        outcomes = [measure(name, *step, folder / name, originals) for name, step in steps.items()]
    sys.exit(not all(outcomes))


def measure(name, workspace, prepare, export, originals):
    """Print what returns after the workspace has been prepared, and say whether that is everything and no more."""
    start = time.process_time()
    prepare()
    prepared = time.process_time()
    sets = workspace.export_labels(export, "mung")
    exported = time.process_time()
    returned = {file.name: nodes_in(file) for file in export.rglob("*.xml")}
    total = sum(map(len, originals.values()))
    same = sum(len(set(nodes) & set(returned.get(file, ()))) for file, nodes in originals.items())
    surplus = sum(map(len, returned.values())) - same
    print(
        f"{name}: {same:,} of {total:,} nodes on {len(originals)} pages return, and {surplus} others. "
        f"{sum(each.boxes for each in sets):,} are boxes of {len(workspace.vocabulary.names)} classes, "
        f"in {', '.join(each.scope for each in sets)}. "
        f"Processor time: {prepared - start:.0f} s in, {exported - prepared:.0f} s out.",
        flush=True,
    )
    return same == total and not surplus


def nodes_in(file):
    return [
        (
            (node.dataset, node.document, node.id, node.class_name, node.bounding_box),
            None if node.mask is None else hash(node.mask.tobytes()),
            (tuple(node.inlinks), tuple(node.outlinks), repr(node.data)),
        )
        for node in read_nodes_from_file(str(file))
    ]


if __name__ == "__main__":
    main()
