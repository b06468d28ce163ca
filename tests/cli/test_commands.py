import shutil
import subprocess
import sys
from pathlib import Path

from PIL import Image


def test_help_loads_no_torch():
    code = "import sys, staffroom.cli; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_detect_does_the_other_files_and_names_the_bad_ones(staffroom, score_file, blank_file, detection, tmp_path):
    (tmp_path / "empty.png").touch()
    run = staffroom("accidentals", "detect", tmp_path / "empty.png", score_file, "absent.pdf", blank_file, "--json")
    assert run.status == 1
    assert run.errors == [f"{tmp_path / 'empty.png'}: the file is empty", "absent.pdf: no such file or directory"]
    score, blank = run.results
    assert score == {**detection.to_json(), "file": str(score_file)}
    assert {"page", "width", "height", "model"} < set(score)
    assert {frozenset(symbol) - {"id", "label", "box", "score"} for symbol in score["symbols"]} == {
        frozenset({"shape"}),
        frozenset({"note_head", "key_signature"}),
    }
    assert (blank["symbols"], blank["reason"]) == ([], "The page is blank.")


def test_a_folder_gives_its_scores_in_order_under_the_path_as_given(staffroom, blank_file, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("scans").mkdir()
    for name in ("p10.PNG", "p2.png", "._p2.png", "notes.doc"):
        shutil.copy(blank_file, Path("scans", name))
    run = staffroom("accidentals", "detect", "./scans", "--json")
    assert [result["file"].replace("\\", "/") for result in run.results] == ["./scans/p2.png", "./scans/p10.PNG"]


def test_the_table_shows_counts_and_names_as_text(staffroom, score_file, detection, tmp_path):
    file = shutil.copy(score_file, tmp_path / "[bold]a[b].png")
    run = staffroom("accidentals", "detect", file)
    assert run.out.splitlines()[2].split()[:3] == [str(file), "1", str(detection.counts()["note_head"])]


def test_enrolled_hands_are_kept_in_the_chosen_workspace(staffroom, hands_folder, tmp_path):
    assert staffroom("writers", "enrol", "--folders", hands_folder / "known", "--workspace", tmp_path).status == 0
    elsewhere = staffroom("writers", "identify", hands_folder / "doubt", "--json")
    assert (elsewhere.status, elsewhere.results) == (1, [])
    run = staffroom("--workspace", tmp_path, "writers", "identify", hands_folder / "doubt", "--json")
    assert [result["writer"] for result in run.results] == ["Anna", "Bo", "Cy"]
    assert set(run.results[0]["ranking"][0]) == {"writer", "votes", "score", "probability"}
    assert set(run.results[0]["patches"][0]) == {"box", "writer", "staff"}
    staffroom("writers", "remove", "Bo", "--workspace", tmp_path)
    assert staffroom("writers", "list", "--workspace", tmp_path).out.split()[3:] == ["Anna", "2", "Cy", "2"]


def test_enrol_passes_over_a_blank_page_but_fails_on_a_blank_file(staffroom, score_file, blank_file, tmp_path):
    with Image.open(blank_file) as blank, Image.open(score_file) as score:
        blank.save(tmp_path / "book.tif", save_all=True, append_images=[score])
    run = staffroom("writers", "enrol", "Anna", tmp_path / "book.tif", "--json")
    assert (run.status, [result["page"] for result in run.results], len(run.errors)) == (0, [2], 1)
    run = staffroom("writers", "enrol", "Bo", blank_file)
    assert (run.status, run.errors) == (1, [f"{blank_file}: The page is blank."])


def test_enrol_notices_a_forgotten_name(staffroom, score_file, blank_file):
    run = staffroom("writers", "enrol", blank_file, score_file)
    assert run.status == 2
    assert "name comes first" in run.errors[-1]


def test_classify_takes_images_and_stroke_files(staffroom, drawings_folder):
    stroke_file = drawings_folder / "support" / "flat" / "1.txt"
    support = ["--support", drawings_folder / "support"]
    *images, strokes = staffroom(
        "notes", "classify", *support, drawings_folder / "queries", stroke_file, "--json"
    ).results
    assert len(images) == 6
    assert [result["label"] for result in images] == [Path(result["file"]).stem for result in images]
    assert strokes["label"] == strokes["ranking"][0]["label"] == "flat"


def test_labels_go_in_and_out(staffroom, blank_file, tmp_path):
    (tmp_path / "a.csv").write_text("file,label,x,y,width,height\nblank.png,Sharp,5,6,7,8\nblank.png,clef,5,6,7,8")
    run = staffroom("labels", "import", tmp_path / "a.csv")
    assert (run.status, len(run.errors), "'blank.png' was not found" in run.errors[0]) == (1, 1, True)
    run = staffroom("labels", "import", tmp_path / "a.csv", "--images", blank_file.parent, "--complete", "accidentals")
    assert run.out.splitlines() == [
        "Added or linked 1 verified box on 1 page, 1 of them new here.",
        "The files tie 1 accidental to no note head or key signature. In the review, T and K set that.",
        "Skipped: class 'clef' (1).",
    ]
    [written] = staffroom("labels", "export", tmp_path / "out", "--format", "yolo", "--json").results
    assert Path(written["folder"], "labels", "blank.txt").read_text() == "1 0.0106250 0.0100000 0.0087500 0.0080000\n"


def test_pages_are_followed_grouped_compared_and_reported(staffroom, hands_folder, tmp_path):
    staffroom("writers", "enrol", "--folders", hands_folder / "known")
    staffroom("writers", "merge", "Cy", "Bo")
    staffroom("writers", "rename", "Anna", "Anne")
    doubt = [hands_folder / "doubt" / f"{name}.png" for name in ("Anna", "Bo")]
    assert [row["writer"] for row in staffroom("writers", "changes", *doubt, "--json").results] == ["Anne", "Bo"]
    assert [row["group"] for row in staffroom("writers", "group", *doubt, "--hands", 2, "--json").results] == [1, 2]
    assert (
        staffroom("writers", "compare", doubt[1], hands_folder / "known/Bo/1.png", "--json").results[0]["probability"]
        > 0.99
    )
    staffroom("writers", "identify", doubt[0], doubt[0], "--reports", tmp_path / "out")
    assert {file.name for file in (tmp_path / "out").iterdir()} == {
        f"Anna-p001{n}.{kind}" for n in ("", "-2") for kind in ("html", "csv")
    }
