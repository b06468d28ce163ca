"""The notes' models train and are measured on tiny data sets in their publishers' layouts."""

import re
import shutil

import numpy as np
import pytest
from PIL import Image

from staffroom import Drawing, Recogniser
from staffroom.core.notes.datasets.signs import SIGN_NAMES
from staffroom.core.notes.evaluation import few_shot, paper_figures
from staffroom.core.notes.models import refusal
from staffroom.core.notes.training import episodes, mix, pretraining
from staffroom.sample_data.symbols import NAMES, on_canvas
from tests.helpers import stroke_text

HOMUS = dict(zip(NAMES, ["Sharp", "Flat", "Natural", "G-Clef", "Quarter-Rest", "Half-Note"], strict=True))


@pytest.fixture(autouse=True)
def _small_sizes(monkeypatch):
    """Sizes that suit a few dozen drawings, and that no option sets."""
    monkeypatch.setattr(pretraining, "_BATCH", 32)
    monkeypatch.setattr(episodes, "_FIRST_SAMPLE", 48)
    monkeypatch.setattr(episodes, "_CLUSTERED", 200)
    monkeypatch.setattr(refusal, "_EPISODES", 10)
    monkeypatch.setattr(paper_figures, "_POINTS", 2)
    monkeypatch.setattr(few_shot, "_TUNING_STEPS", 2)
    monkeypatch.setattr(mix, "GENERATED_HANDS", 2)
    monkeypatch.setattr(mix, "GENERATED_LINE_HANDS", 1)


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    folder, random = tmp_path_factory.mktemp("data"), np.random.default_rng(0)
    for writer in (1, 2, 71, 72):
        for number, name in enumerate(NAMES * (10 if writer < 70 else 4)):
            strokes = [(stroke - 150) * 0.3 + 150 for stroke in on_canvas(name, random)]
            (folder / f"{writer}-{number}.txt").write_text(stroke_text(HOMUS[name], strokes))
    for part in ("background", "evaluation"):
        for name in NAMES:
            (character := folder / f"images_{part}" / "Alphabet" / name).mkdir(parents=True)
            for copy in range(6):
                (character / f"{copy}.png").write_bytes(Drawing.from_strokes(on_canvas(name, random)).png)
    return folder


@pytest.mark.parametrize("method", ["default", "episodic"])
def test_the_dgpmn_trains_and_is_measured_on_the_test_writers(staffroom, data, tmp_path, method):
    out = tmp_path / "dgpmn.safetensors"
    training = ["--homus", data, "--method", method, "--backbone", "compact", "--steps", 15, "--out", out]
    assert (staffroom("train", "notes", *training).status, list(tmp_path.iterdir())) == (0, [out])
    command = ["evaluate", "notes", "--homus", data, "--episodes", 20, "--model", out, "--json"]
    assert staffroom(*command, "--ways", 6).results[0]["accuracy"] > 0.8
    assert "needs 7 classes" in staffroom(*command, "--ways", 7).errors[0]


@pytest.mark.parametrize(("options", "signs"), [([], 1), (["--generated"], len(SIGN_NAMES))])
def test_generated_hands_teach_the_signs_that_the_data_lacks(staffroom, data, tmp_path, options, signs):
    for number, source in enumerate(["1-0.txt", "1-6.txt"]):
        shutil.copy(data / source, tmp_path / f"1-{number}.txt")
    out = tmp_path / "dgpmn.safetensors"
    staffroom("train", "notes", "--homus", tmp_path, *options, "--backbone", "compact", "--steps", 1, "--out", out)
    # A sign is missed where the strokes of its one generated drawing never form a run of their own.
    known = int(Recogniser(out).reader.centres.any(dim=1).sum())
    assert known == pytest.approx(signs, rel=0.2)


def test_photographs_train_both_networks_in_colour(staffroom, tmp_path):
    random = np.random.default_rng(0)
    for channel, name in enumerate(["red", "green", "blue"]):
        (tmp_path / "photos" / name).mkdir(parents=True)
        for copy in range(4):
            pixels = random.integers(60, size=(84, 84, 3)) + 150 * np.eye(3)[channel]
            Image.fromarray(pixels.astype(np.uint8)).save(tmp_path / "photos" / name / f"{copy}.jpg")
    photos, model, siamese = (tmp_path / name for name in ("photos", "dgpmn", "siamese"))
    for method, out in (("default", model), ("siamese", siamese)):
        staffroom("train", "notes", "--classes", photos, "--photos", "--method", method, "--steps", 12, "--out", out)
    command = ["--classes", photos, "--model", model, "--siamese", siamese, "--ways", 3, "--episodes", 5, "--json"]
    [figures] = staffroom("evaluate", "notes", *command).results
    assert (figures["accuracy"], figures["siamese"]) == (1, 1)
    [answer] = staffroom(
        "notes", "classify", "--support", photos, photos / "green" / "0.jpg", "--model", model, "--json"
    ).results
    assert answer["label"] == "green"


@pytest.fixture
def measure(staffroom, data, tmp_path):
    def run(experiment, *options):
        small = ["--ways", 3, "--episodes", 4, "--figure", tmp_path / "figure.html", *options]
        return staffroom("evaluate", "notes", "--experiment", experiment, "--omniglot", data, *small, "--json").results

    return run


@pytest.mark.parametrize(
    ("experiment", "sizes", "share"),
    [
        ("table", [(5, 1), (5, 5)], "accuracy"),
        ("alphabets", [(3, 1)], "accuracy"),
        ("refusal", [(3, 1)], "refused_with_95_percent_answered"),
        ("fine-tuning", [(3, 1)], "with"),
    ],
)
def test_the_shipped_model_does_well_in_each_few_shot_experiment(measure, tmp_path, experiment, sizes, share):
    rows = measure(experiment)
    assert [(row["ways"], row["shots"]) for row in rows] == sizes
    assert all(0.7 < row[share] <= 1 for row in rows)
    assert not (tmp_path / "figure.html").exists()


def test_the_latent_map_shows_every_drawing_and_names_every_class(measure, tmp_path):
    [row] = measure("latent")
    assert (row["classes"], row["drawings"]) == (6, 36)
    chart = (tmp_path / "figure.html").read_text(encoding="utf-8")
    # Once over each of its six points, and once as its label.
    assert [len(re.findall(f'"Alphabet[^"]{{1,8}}{name}"', chart)) for name in NAMES] == [7] * 6


def test_each_learning_curve_ends_far_better_than_chance(measure, tmp_path):
    rows = measure("curves", "--steps", 8, "--backbone", "compact")
    assert [(row["network"], row["steps"]) for row in rows] == [
        ("with flows", 8),
        ("without flows", 8),
        ("without GPs", 8),
    ]
    assert max(row["test_error"] for row in rows) < 0.3
    assert "without GPs, test" in (tmp_path / "figure.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("experiment", "cause"),
    [("lines", "at least 12 symbols"), ("strokes", "in one stroke"), ("pitch", "--heads"), ("curves", "--omniglot")],
)
def test_an_experiment_says_what_data_it_lacks(staffroom, data, tmp_path, experiment, cause):
    for file in ("1-1.txt", "71-1.txt"):
        shutil.copy(data / file, tmp_path)
    ending = staffroom("evaluate", "notes", "--homus", tmp_path, "--experiment", experiment)
    assert ending.status != 0
    assert cause in " ".join(ending.errors)


def test_reading_is_measured_on_lines_heads_and_single_strokes(staffroom, data, tmp_path):
    (tmp_path / "heads.csv").write_text("file,y\n71-5,171\n71-11,100\n")
    command = ["evaluate", "notes", "--homus", data, "--heads", tmp_path / "heads.csv", "--json", "--experiment"]
    assert staffroom(*command, "lines").results[0]["grouped_and_named"] > 0.9
    assert staffroom(*command, "pitch").results[0]["right_pitch"] == 0.5
    assert [(row["chain_codes"], row["strokes"]) for row in staffroom(*command, "strokes").results] == [(1, 16)] * 2
