"""Time a workspace of 200 classes beside one of six, with the same number of boxes.

python -m benchmarks.many_classes
"""

import tempfile
import time
from itertools import cycle, islice

import numpy as np

from staffroom import Workspace
from staffroom.core.annotation.edits import Edit
from staffroom.core.scores.symbols import Box, Symbol
from staffroom.core.workspace.review.page_log import PageLog
from tests.helpers import encoded

PAGES, BOXES = 100, 600


def timed(name, work):
    """Prints the processor's time, which other programs and the disk do not lengthen."""
    started = time.process_time()
    work()
    print(f"  {name:48}{time.process_time() - started:7.3f} s", flush=True)


def propose(workspace, page):
    labels = islice(cycle(workspace.vocabulary.names), BOXES)
    symbols = [Symbol(at, label, Box(at % 30 * 20, at // 30 * 40, 15, 30)) for at, label in enumerate(labels)]
    with workspace.database.writing() as connection:
        log = PageLog(connection, page.id, workspace.vocabulary)
        log.add_run({"model": "made up", "staves": []}, symbols, {each.id: each.id / BOXES for each in symbols})
        log.refresh_index()


def measure(workspace, n_classes):
    classes, labels, overview = workspace.classes, workspace.labels, workspace.overview
    with workspace.database.writing() as connection:
        names = classes.add_within(connection, (f"sign {number}" for number in range(n_classes - 6))).names
    blank = encoded(np.zeros((800, 600), np.uint8), "PNG")
    pages = [workspace.library.add_upload(f"{number}.png", blank + b"\n" * number)[0] for number in range(PAGES)]
    for page in pages:
        propose(workspace, page)
    for page in pages[1 : PAGES // 2]:
        labels.complete(page, "Anna")
    page = pages[0]
    edits = [Edit(label.symbol, "accepted") for label in labels.current(page)]
    labels.record(page, edits, "Bo", blind=True)

    timed("store a second run on a page", lambda: propose(workspace, page))
    timed("complete it for every class", lambda: labels.complete(page, "Anna"))
    timed("open it", lambda: labels.changes(page, None))
    timed("store one decision", lambda: labels.record(page, [Edit(edits[0].symbol, "rejected")], "Anna"))
    timed("compare it with a blind review", lambda: labels.agreement("Bo"))
    timed("the progress of all pages", lambda: [each.status for each in overview.progress()])
    timed("the counts of all classes", classes.summary)
    timed("the 100 most doubtful boxes", lambda: overview.most_doubtful(names, ["proposed", "unsure"], 100))
    timed("a sheet", lambda: overview.sheet("sharp", 100))
    timed("add a class", lambda: classes.add("breve"))
    timed("rename it", lambda: classes.rename("breve", "brevis"))
    timed("merge it into a class with complete pages", lambda: classes.merge("brevis", names[-1]))


if __name__ == "__main__":
    for count in (6, 200):
        print(f"{count} classes, {PAGES} pages of {BOXES} boxes, half of them complete")
        with tempfile.TemporaryDirectory() as folder:
            measure(Workspace(folder), count)
