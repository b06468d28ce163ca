"""The finder and the anchored detector train and are measured on tiny data sets in their publishers' layouts."""

import pytest
from PIL import Image

from staffroom.core.accidentals.finder.finder import SHIPPED_WEIGHTS, Finder
from staffroom.sample_data.engraved import engraved_page, random_piece
from tests.helpers import stroke_text
from tests.muscima_files import mung


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    folder = tmp_path_factory.mktemp("data")
    for writer in (1, 2, 12):
        (images := folder / "ideal" / f"w-{writer:02}" / "image").mkdir(parents=True)
        for piece in (1, 2):
            page = engraved_page(writer + 5 * piece, 2, zoom=1.6)
            Image.fromarray(page.ink).save(images / f"p{piece:03}.png")
            (folder / f"CVC-MUSCIMA_W-{writer:02}_N-{piece:02}_D-ideal.xml").write_text(mung(page.symbols))
    (folder / "piece.krn").write_text(random_piece(0, 4))
    return folder


def test_the_finder_trains_and_is_measured_on_the_test_writers(staffroom, data, tmp_path):
    muscima, out = ["--muscima", data, "--cvc-muscima", data], tmp_path / "finder.safetensors"
    run = staffroom("train", "accidentals", *muscima, "--kern", data, "--engraved-pages", 1, "--steps", 2, "--out", out)
    assert (run.status, list(tmp_path.iterdir())) == (0, [out])
    [untrained] = staffroom("evaluate", "accidentals", *muscima, "--model", out, "--json").results
    [shipped] = staffroom("evaluate", "accidentals", *muscima, "--json").results
    assert untrained["note_head_f1"] < 0.5
    assert (shipped["pages"], shipped["note_head_f1"], shipped["right_links"]) == (2, 1, 1)


def test_the_count_error_leaves_key_signatures_out(staffroom, pixels, engraved, tmp_path):
    (tmp_path / "mazurkas").mkdir()
    Image.fromarray(pixels).save(tmp_path / "mazurkas" / "a.png")
    labels = ["note_head", "sharp", "flat", "natural", "double_sharp", "double_flat"]
    counts = [sum(s.label == label and not s.key_signature for s in engraved.symbols) for label in labels]
    counts[2] += 5
    (tmp_path / "counts.csv").write_text(f"file,{','.join(labels)}\nmazurkas/a.png,{','.join(map(str, counts))}")
    [figures] = staffroom("evaluate", "accidentals", "--counted-scans", tmp_path, "--json").results
    assert figures["median_count_error"] == 5 / sum(counts[1:])


def test_a_finder_labels_scans_for_its_successor_and_gains_an_anchored_detector(staffroom, data, score_file, tmp_path):
    sources = ["--kern", data, "--engraved-pages", 1, "--scans", score_file.parent, "--steps", 2]
    staffroom("train", "accidentals", *sources, "--start-from", SHIPPED_WEIGHTS, "--out", tmp_path / "finder")
    staffroom("train", "anchored", *sources, "--finder", tmp_path / "finder", "--out", tmp_path / "both")
    assert staffroom("accidentals", "use", tmp_path / "both").status == 0
    shipped, own = staffroom("accidentals", "models", "--json").results
    [result] = staffroom("accidentals", "detect", score_file, "--json").results
    assert (shipped["current"], own["current"], result["model"]) == (False, True, own["model"])
    assert len(result["symbols"]) > 100


def test_the_networks_for_shapes_and_signs_train_and_are_measured(staffroom, data, tmp_path):
    (homus := tmp_path / "homus").mkdir()
    (homus / "1-1.txt").write_text(stroke_text("Whole-Half-Rest", [[(0, 0), (20, 0), (20, 6), (0, 6)]]))
    sources = ["--kern", data, "--engraved-pages", 1, "--steps", 1]
    staffroom("train", "shapes", *sources, "--finder", SHIPPED_WEIGHTS, "--out", tmp_path / "shapes")
    staffroom("train", "signs", *sources, "--homus", homus, "--finder", tmp_path / "shapes", "--out", tmp_path / "both")
    [figures] = staffroom("evaluate", "signs", "--muscima", data, "--model", tmp_path / "both", "--json").results
    shipped, trained = Finder().file.tensors, Finder(tmp_path / "both").file.tensors
    changed = {name.partition(".")[0] for name in shipped if not shipped[name].equal(trained[name])}
    assert (changed, figures["pages"]) == ({"shapes", "signs"}, 2)


@pytest.mark.parametrize(("recipe", "usual_method"), [("paper", "vertical"), ("tuned", "original")])
def test_the_grid_runs_on_imported_labels(staffroom, data, recipe, usual_method):
    assert staffroom("labels", "import", *sorted(data.glob("*.xml")), "--images", data, "--complete", "all").status == 0
    grid = ["--recipe", recipe, "--position", "both", "--samples", 200, "--fold", 0, "--fold", 1, "--steps", 1]
    cells = staffroom("evaluate", "anchored", *grid, "--json").results
    assert [(cell["position"], cell["folds"]) for cell in cells] == [(True, 2), (False, 2)]
    assert {(cell["recipe"], cell["method"], cell["samples"]) for cell in cells} == {(recipe, usual_method, 200)}
    assert all(cell["localisation_deviation"] is not None for cell in cells)


def test_the_grid_runs_on_the_authors_patches_and_names_a_stray_file(staffroom, tmp_path):
    for page in range(10):
        for name in ("sharp", "reject"):
            Image.new("L", (80, 80), 255).save(tmp_path / f"bree-{page}_{name}_0x0x80x80_30x15x50x65_68x30x92x50.jpg")
    command = ["evaluate", "anchored", "--choi", tmp_path, "--fold", 0, "--samples", 64, "--steps", 1]
    [cell] = staffroom(*command, "--json").results
    # The patches are alike, so whatever the network answers is right for just one of the two classes, or for neither.
    assert (cell["examples"], cell["folds"], cell["classification"] in (0, 0.5)) == (20, 1, True)
    assert staffroom(*command).out.splitlines()[2].split()[:3] == ["vertical", "True", "64"]
    Image.new("L", (80, 80)).save(tmp_path / "stray.jpg")
    run = staffroom(*command)
    assert (run.status, run.errors[-1].startswith(f"{tmp_path / 'stray.jpg'}: expected a name like")) == (1, True)
