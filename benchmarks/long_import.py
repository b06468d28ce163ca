"""How long another writer waits while a large data set is imported.

python benchmarks/long_import.py [--pages 1000] [--boxes 300]
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from PIL import Image

from staffroom import StaffroomError, Workspace
from staffroom.core.annotation.edits import Edit
from staffroom.core.music.vocabulary import STANDARD
from staffroom.core.scores.symbols import Box, Symbol

SIDE = 1000


def write_data_set(folder, pages, boxes):
    """COCO, with blank pages that differ in one pixel."""
    folder.mkdir()
    images, annotations = [], []
    for page in range(pages):
        picture = Image.new("1", (SIDE, SIDE), 1)
        picture.putpixel(divmod(page, SIDE), 0)
        picture.save(folder / f"{page}.png")
        images.append({"id": page, "file_name": f"{page}.png", "width": SIDE, "height": SIDE})
        annotations += [
            {"image_id": page, "category_id": box % 4, "bbox": [20 * (box % 48), 20 * (box // 48), 12, 12]}
            for box in range(boxes)
        ]
    categories = [{"id": number, "name": name} for number, name in enumerate(STANDARD.names)]
    (folder / "set.json").write_text(
        json.dumps({"images": images, "annotations": annotations, "categories": categories})
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--pages", type=int, default=1000)
    parser.add_argument("--boxes", type=int, default=300, help="On each page.")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        write_data_set(folder / "set", options.pages, options.boxes)
        workspace = Workspace(folder / "workspace")
        # The other writer works on one of the imported pages, which is the hardest case.
        [page] = workspace.library.add(folder / "set" / "0.png")
        command = [
            sys.executable,
            "-m",
            "staffroom",
            "labels",
            "import",
            folder / "set",
            "--workspace",
            workspace.folder,
        ]
        waits, failures, started = [], 0, time.perf_counter()
        with subprocess.Popen(command) as importing:
            while importing.poll() is None:
                begun, symbol = time.perf_counter(), Symbol(len(waits) % 50, "sharp", Box(980, len(waits) % 900, 9, 9))
                try:
                    workspace.labels.record(page, [Edit(symbol, "accepted")], "Anna")
                except StaffroomError:
                    failures += 1
                waits.append(time.perf_counter() - begun)
                time.sleep(0.3)
        print(f"The import took {time.perf_counter() - started:.0f} s.")
        print(f"Of {len(waits)} other writes, {failures} failed. The longest took {max(waits):.1f} s.")


if __name__ == "__main__":
    main()
