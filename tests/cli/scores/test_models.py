"""The networks that analyse a page train and are measured on tiny data sets."""

from PIL import Image, ImageFont

from staffroom.core.scores.analysis.notation_detector import NotationDetector
from staffroom.sample_data.engraved import engraved_page, random_piece


def test_the_notation_detector_trains_on_pages_lettered_in_the_given_fonts(staffroom, pixels, tmp_path, monkeypatch):
    (tmp_path / "piece.krn").write_text(random_piece(0, 4))
    (font := tmp_path / "Own.TTF").write_bytes(ImageFont.load_default(20).font_bytes)
    opened, truetype = set(), ImageFont.truetype
    monkeypatch.setattr(ImageFont, "truetype", lambda file, *size: opened.add(file) or truetype(file, *size))
    sources = ["--kern", tmp_path, "--fonts", tmp_path, "--engraved-pages", 1]
    assert staffroom("train", "pages", *sources, "--steps", 1, "--out", tmp_path / "model").status == 0
    assert opened == {font}
    assert NotationDetector(tmp_path / "model").read(pixels[:64, :96]).notes.shape == (4, 6)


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
