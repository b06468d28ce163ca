"""From a user's boxes on four-line staves to a model that finds their like."""

import cv2
import numpy as np
from PIL import Image

from staffroom import Workspace
from staffroom.core.accidentals.evaluation import hits
from staffroom.core.annotation.edits import Edit
from staffroom.core.scores.symbols import Box, Symbol
from staffroom.core.training.loop import Run
from staffroom.core.workspace.finders import retraining

SPACE = 16


def chant(seed, path):
    """Write a page of squares and lozenges, and return their symbols."""
    pixels, random, symbols = np.full((27 * SPACE, 32 * SPACE), 255, np.uint8), np.random.default_rng(seed), []
    for top in range(3 * SPACE, 24 * SPACE, 8 * SPACE):
        pixels[top : top + 4 * SPACE : SPACE, SPACE:-SPACE] = 0
        for x in range(2 * SPACE, 30 * SPACE, 2 * SPACE):
            y, label = top + int(random.integers(-1, 6)) * SPACE // 2, str(random.choice(["punctum", "lozenge"]))
            corners = (
                [(0, 0), (14, 0), (14, 14), (0, 14)] if label == "punctum" else [(7, -2), (14, 7), (7, 16), (0, 7)]
            )
            cv2.fillConvexPoly(pixels, np.add(corners, (x, y)), 0)
            symbols.append(Symbol(len(symbols), label, Box(x, y, 15, 15)))
    Image.fromarray(pixels).save(path)
    return symbols


def test_a_complete_page_teaches_new_classes_which_detect_gives_under_their_present_names(
    staffroom, tmp_path, monkeypatch
):
    # A number of steps, unlike minutes, gives the same model on any machine.
    monkeypatch.setattr(retraining, "Run", lambda out, _, __, *rest: Run(out, 25, None, *rest))
    workspace, taught = Workspace(), chant(0, tmp_path / "taught.png")
    [page] = workspace.library.add(tmp_path / "taught.png")
    workspace.classes.add("punctum")
    workspace.classes.add("lozenge")
    workspace.labels.record(page, [Edit(symbol, "added") for symbol in taught], "Anna")
    refused = staffroom("accidentals", "retrain")
    assert (refused.status, "mark a page with such boxes complete" in refused.errors[-1]) == (1, True)

    workspace.labels.complete(page, "Anna", ["punctum", "lozenge"])
    [result] = staffroom("accidentals", "retrain", "--json").results
    assert (result["status"], "2 new classes" in result["message"]) == ("switched", True)

    workspace.classes.rename("lozenge", "inclinatum")
    true = chant(1, tmp_path / "other.png")
    [page] = staffroom(
        "accidentals", "detect", tmp_path / "other.png", "--classes", "punctum,inclinatum", "--json"
    ).results
    names = {"punctum": "punctum", "inclinatum": "lozenge"}
    found = [Symbol(each["id"], names[each["label"]], Box(*each["box"])) for each in page["symbols"]]
    assert 2 * len(hits(found, true)) / (len(found) + len(true)) > 0.8
