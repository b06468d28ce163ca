import pytest
from PIL import Image


def test_find_gives_each_page_its_candidates_and_goes_on_after_a_bad_file(staffroom, engraved, pixels, tmp_path):
    Image.fromarray(pixels[:500, :520]).save(score_file := tmp_path / "score.png")
    Image.fromarray(pixels[:40, :40]).save(blank_file := tmp_path / "blank.png")
    sharp = next(symbol.box for symbol in engraved.symbols if symbol.label == "sharp")
    box = ",".join(map(str, sharp))
    files = score_file, "missing.png", blank_file
    run = staffroom("signs", "find", "--example", score_file, "--box", box, *files, "--json")
    page, blank = run.results
    scores = [symbol["score"] for symbol in page["symbols"]]
    assert (run.status, len(run.errors), page["file"], blank["symbols"]) == (1, 1, str(score_file), [])
    assert page["symbols"][0]["box"] == pytest.approx(sharp, abs=3)
    assert scores == sorted(scores, reverse=True)
    assert 1 >= scores[0] > 0.5 > scores[-1] >= 0


@pytest.mark.parametrize("box", ["1,2,3", "a,b,c,d", ""])
def test_a_box_needs_four_numbers(staffroom, score_file, box):
    run = staffroom("signs", "find", "--example", score_file, "--box", box, score_file)
    assert (run.status, "four numbers" in run.errors[-1]) == (2, True)
