"""Each job trains and is measured on a tiny data set in its publisher's layout."""

import pytest
from PIL import Image

from staffroom.core.accidentals.finder.finder import SHIPPED_WEIGHTS
from staffroom.core.scores.analysis.notation_detector import NotationDetector
from staffroom.sample_data.engraved import engraved_page, random_piece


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


TAGS = ("Left", "Top", "Width", "Height")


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


def test_the_notation_detector_trains(staffroom, data, pixels, tmp_path):
    staffroom("train", "pages", "--kern", data, "--engraved-pages", 1, "--steps", 2, "--out", tmp_path / "model")
    assert NotationDetector(tmp_path / "model").read(pixels[:64, :96]).notes.shape == (4, 6)


def test_a_finder_labels_scans_for_its_successor_and_gains_an_anchored_detector(staffroom, data, score_file, tmp_path):
    sources = ["--kern", data, "--engraved-pages", 1, "--scans", score_file.parent, "--steps", 2]
    staffroom("train", "accidentals", *sources, "--start-from", SHIPPED_WEIGHTS, "--out", tmp_path / "finder")
    staffroom("train", "anchored", *sources, "--finder", tmp_path / "finder", "--out", tmp_path / "both")
    assert staffroom("accidentals", "use", tmp_path / "both").status == 0
    shipped, own = staffroom("accidentals", "models", "--json").results
    [result] = staffroom("accidentals", "detect", score_file, "--json").results
    assert (shipped["current"], own["current"], result["model"]) == (False, True, own["model"])
    assert len(result["symbols"]) > 100


@pytest.mark.parametrize("recipe", ["paper", "tuned"])
def test_the_grid_runs_on_imported_labels(staffroom, data, recipe):
    assert staffroom("labels", "import", *sorted(data.glob("*.xml")), "--images", data, "--complete", "all").status == 0
    grid = ["--recipe", recipe, "--position", "both", "--samples", 200, "--fold", 0, "--fold", 1, "--steps", 3]
    cells = staffroom("evaluate", "anchored", *grid, "--json").results
    assert [(cell["position"], cell["folds"]) for cell in cells] == [(True, 2), (False, 2)]
    assert all(0 <= cell["classification"] <= 1 and cell["localisation_deviation"] >= 0 for cell in cells)


def test_staff_removal_trains_and_is_measured(staffroom, tmp_path):
    for writer in (1, 12):
        for kind, staves in (("image", True), ("symbol", False)):
            (folder := tmp_path / "ideal" / f"w-{writer:02}" / kind).mkdir(parents=True)
            Image.fromarray(engraved_page(0, 2, zoom=1.6, staves=staves).ink).save(folder / "p001.png")
    data = ["--cvc-muscima", tmp_path]
    staffroom("train", "staves", *data, "--steps", 2, "--out", tmp_path / "net")
    untrained, shipped = (
        staffroom("evaluate", "staves", *data, *model, "--json").results[0]
        for model in (["--model", tmp_path / "net"], [])
    )
    assert untrained["staff_pixel_f1"] < shipped["staff_pixel_f1"]
