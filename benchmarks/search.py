"""How well and how fast search by example works. docs/figures/search.md gives the protocol.

python benchmarks/search.py quality mensural-boxes/guatemala mensural-boxes/zaragoza
python benchmarks/search.py speed FOLDER_OF_IMAGES...
"""

import argparse
import json
import shutil
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import numpy as np

from staffroom import StaffroomError, Workspace
from staffroom.core.accidentals.search.features import SPACE
from staffroom.core.files import files_under
from staffroom.core.scores.io.images import IMAGE_SUFFIXES
from staffroom.core.scores.symbols import Box, overlaps
from staffroom.core.workspace.search.sheet import Query, sheet, tile_picture

FEWEST_BOXES = 10
LEAST_OVERLAP = 0.3
TICKS = 10
SHEET = 60
PAGES = 200
WRONG = -1


def read_coco(workspace, folder):
    """Add the folder's pages, and give each class's boxes with their pages."""
    coco = json.loads((folder / "annotations.json").read_text())
    pages = {image["id"]: workspace.library.add(folder / image["file_name"])[0] for image in coco["images"]}
    names, boxes = {each["id"]: each["name"] for each in coco["categories"]}, defaultdict(list)
    for each in coco["annotations"]:
        boxes[names[each["category_id"]]].append((pages[each["image_id"]], Box(*each["bbox"])))
    return list(pages.values()), {name: own for name, own in sorted(boxes.items()) if len(own) >= FEWEST_BOXES}


def true_boxes_of(search, truth):
    """For each match's id, the index of the true box that it lies on, or WRONG."""
    overlap = overlaps(*(np.array([box for _, box in each], float) for each in (search.places, truth)))
    overlap *= np.equal.outer(*([page.id for page, _ in each] for each in (search.places, truth)))
    return np.where(overlap.max(1) >= LEAST_OVERLAP, overlap.argmax(1), WRONG)


def average_precision(hits, total):
    """`hits` are true boxes' indices in the order of the ranking. A second match of one box is wrong."""
    values, first = np.unique(hits, return_index=True)
    ranks = np.sort(first[values != WRONG]) + 1
    return float((np.arange(1, len(ranks) + 1) / ranks).sum() / total)


def one_example(workspace, pages, truth, example):
    """The average precision from the example alone, after ticks at the top, and after ticks on mistakes."""
    try:
        first = workspace.search.find(*truth[example], pages=pages)
    except StaffroomError:
        return 0, 0, 0
    hit = true_boxes_of(first, truth)

    def precision(search):
        return average_precision([hit[each.id] for each in search.matches if hit[each.id] != example], len(truth) - 1)

    def after_ticks(choose):
        search = first
        for _ in range(2):
            shown = [each.id for each in search.matches if each.tick is None and hit[each.id] != example][:SHEET]
            chosen = choose(shown)[: TICKS // 2]
            search = search.with_ticks(
                *([each for each in chosen if (hit[each] != WRONG) == right] for right in (1, 0))
            )
        return precision(search)

    def mistakes(shown):
        """The first three wrong ones, and the first right ones that stand below a wrong one. Then any, from the end."""
        wrong = [each for each in shown if hit[each] == WRONG]
        late = [each for each in shown[shown.index(wrong[0]) :] if hit[each] != WRONG] if wrong else []
        return list(dict.fromkeys(wrong[:3] + late + wrong + shown[::-1]))

    return precision(first), after_ticks(list), after_ticks(mistakes)


def quality(workspace, folders, examples):
    print("class | boxes | one example | ten ticks at the top | ten ticks on the ranking's mistakes")
    for folder in folders:
        (pages, classes), random, means = read_coco(workspace, folder), np.random.default_rng(1), []
        for name, truth in classes.items():
            chosen = random.permutation(len(truth))[:examples]
            means.append(np.mean([one_example(workspace, pages, truth, each) for each in chosen], 0))
            print(name, len(truth), *(f"{each:.3f}" for each in means[-1]), sep=" | ", flush=True)
        print(f"{folder.name}, {len(means)} classes", "", *(f"{each:.3f}" for each in np.mean(means, 0)), sep=" | ")


def fill(workspace, folders):
    """Prepare the folders' images, and make up the number with copies, each with its own file of features."""
    files = [Path(file) for folder in folders for file in files_under(folder, IMAGE_SUFFIXES)][:PAGES]
    originals = [workspace.library.add(file)[0] for file in files]
    print(f"{len(files)} pages prepared in {timed(workspace.search.prepare)[0].round(1)} s (clock, processor)")
    for number in range(len(files), PAGES):
        file, original = files[number % len(files)], originals[number % len(files)]
        [copy] = workspace.library.add_upload(file.name, file.read_bytes() + bytes(number))
        [features] = (workspace.folder / "cache" / "search").glob(f"{original.file}-*")
        shutil.copy(features, features.with_name(features.name.replace(original.file, copy.file)))
    return workspace.library.pages()


def random_sign(workspace, page, random):
    """The box of a blot of about one to six staff spaces."""
    features = workspace.search.prepared.features(page)
    sizes = features.blot_boxes[:, 2:] / SPACE
    sign = random.choice(features.blot_boxes[((sizes > 0.7) & (sizes < 6)).all(1)])[None]
    return features.view.page_boxes(sign[:, :2] + sign[:, 2:] / 2, sign[:, 2:] + 4)[0]


def speed(workspace, folders, examples):
    pages, seconds, random = fill(workspace, folders), defaultdict(list), np.random.default_rng(1)
    for turn in range(examples + 1):
        page = pages[random.integers(len(pages))]
        query, ticks = Query(str(turn), page, random_sign(workspace, page, random), True, False), []
        for _ in range(TICKS + 1):
            taken, answer = timed(sheet, workspace, query, ticks, SHEET)
            places = [(workspace.library.find(tile["page"]), tile["box"]) for tile in answer["tiles"]]
            if not ticks:
                taken += sum(timed(tile_picture, workspace, *place)[0] for place in places)
            # The first search also loads libraries, which the dashboard does while it starts.
            seconds["after a tick" if ticks else "first sheet, with its pictures"] += [taken] * bool(turn)
            ticks.append((places[0], len(ticks) % 2 == 0))
    for name, values in seconds.items():
        print(
            f"{name}: median {np.median(values, 0).round(3)}, longest {np.max(values, 0).round(3)} (clock, processor)"
        )


def timed(work, *arguments):
    """The seconds on the clock and those of the processor, and the result."""
    start = time.perf_counter(), time.process_time()
    result = work(*arguments)
    return np.subtract((time.perf_counter(), time.process_time()), start), result


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=["quality", "speed"])
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--examples", type=int, default=3, help="for each class, or in all for the speed")
    parser.add_argument("--workspace", type=Path, help="keeps the prepared pages for another run")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        measure = quality if arguments.measure == "quality" else speed
        measure(Workspace(arguments.workspace or scratch), arguments.folders, arguments.examples)
