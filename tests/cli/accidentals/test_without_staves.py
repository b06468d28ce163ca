from PIL import Image

from staffroom.sample_data.engraved import engraved_page
from tests.muscima_files import mung


def test_without_staves_measures_the_data_sets_other_images(staffroom, tmp_path):
    """The image with staves is blank here, so only the other one can give the note heads."""
    page = engraved_page(0, 2, zoom=1.6, staves=False)
    for kind, ink in {"image": 0 * page.ink, "symbol": page.ink}.items():
        (folder := tmp_path / "ideal" / "w-12" / kind).mkdir(parents=True)
        Image.fromarray(ink).save(folder / "p001.png")
    (tmp_path / "CVC-MUSCIMA_W-12_N-01_D-ideal.xml").write_text(mung(page.symbols))
    command = ["evaluate", "accidentals", "--muscima", tmp_path, "--cvc-muscima", tmp_path, "--json"]
    [with_staves], [without] = staffroom(*command).results, staffroom(*command, "--without-staves").results
    assert (with_staves["note_head_f1"], without["pages"]) == (0, 1)
    assert without["note_head_f1"] > 0.9
