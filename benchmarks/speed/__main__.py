"""Seconds and peak memory of every feature, through Python, the command line and the dashboard, and against peers.

Give scores that nothing was tuned to, from small to large. Run it on a quiet machine.
"""

import argparse
import tempfile
from pathlib import Path

from benchmarks.speed import classroom, dashboard, features, peers, review, scale

PARTS = {part.__name__.rpartition(".")[2]: part for part in (features, dashboard, review, classroom, peers, scale)}

parser = argparse.ArgumentParser("python -m benchmarks.speed", description=__doc__)
parser.add_argument("scores", nargs="+", type=Path, help="the first should be a handwritten page")
parser.add_argument("--only", action="append", choices=PARTS)
parser.add_argument("--yolo", type=Path, help="the Python of an environment that has ultralytics")
options = parser.parse_args()
for name in options.only or PARTS:
    print(name.upper())
    with tempfile.TemporaryDirectory() as folder:
        PARTS[name].measure(options, Path(folder))
