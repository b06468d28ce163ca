import numpy as np
import pytest
from hypothesis import settings
from PIL import Image, ImageFilter

from staffroom import Drawing, Page, Workspace, detect_accidentals
from staffroom.sample_data.engraved import engraved_page
from staffroom.sample_data.hands import HANDS, write_page
from staffroom.sample_data.symbols import NAMES, on_canvas
from tests.helpers import stroke_text

settings.register_profile("quick", derandomize=True, max_examples=40, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(autouse=True)
def _no_real_workspace(tmp_path, monkeypatch):
    monkeypatch.setenv("STAFFROOM_WORKSPACE", str(tmp_path / "default workspace"))
    monkeypatch.setenv("STAFFROOM_DEVICE", "")


@pytest.fixture
def workspace(tmp_path):
    return Workspace(tmp_path / "workspace")


@pytest.fixture(scope="session")
def engraved():
    """A page with its true symbols. fixtures/engraved-turned.heic is a copy of it."""
    return engraved_page(0, 8)


@pytest.fixture(scope="session")
def pixels(engraved):
    return 255 - engraved.ink


@pytest.fixture(scope="session")
def detection(pixels):
    return detect_accidentals(Page(pixels))


@pytest.fixture(scope="session")
def score_file(pixels, tmp_path_factory):
    path = tmp_path_factory.mktemp("scores") / "score.png"
    Image.fromarray(pixels).save(path)
    return path


@pytest.fixture(scope="session")
def blank_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("scores") / "blank.png"
    Image.new("L", (800, 1000), 255).save(path)
    return path


@pytest.fixture(scope="session")
def blurred_file(engraved, pixels, tmp_path_factory):
    """Music that is refused, unless a person insists."""
    path = tmp_path_factory.mktemp("scores") / "blurred.png"
    Image.fromarray(pixels).filter(ImageFilter.GaussianBlur(0.36 * engraved.staff_space)).save(path)
    return path


@pytest.fixture(scope="session")
def hands_folder(tmp_path_factory):
    """known/{Anna,Bo,Cy}/ hold two pages each, and doubt/{name}.png is a third."""
    folder = tmp_path_factory.mktemp("hands")
    for number, (name, hand) in enumerate(zip(["Anna", "Bo", "Cy"], HANDS.values(), strict=True)):
        for copy, file in enumerate([f"known/{name}/1.png", f"known/{name}/2.png", f"doubt/{name}.png"]):
            (folder / file).parent.mkdir(parents=True, exist_ok=True)
            Image.fromarray(write_page(hand, 100 + 3 * number + copy)).save(folder / file)
    return folder


@pytest.fixture(scope="session")
def drawings_folder(tmp_path_factory):
    """support/{class}/ hold a stroke file each, and queries/{class}.png is another drawing of it."""
    folder, random = tmp_path_factory.mktemp("drawings"), np.random.default_rng(1)
    (folder / "queries").mkdir()
    for name in NAMES:
        (folder / "support" / name).mkdir(parents=True)
        (folder / "support" / name / "1.txt").write_text(stroke_text(name, on_canvas(name, random)))
        Image.fromarray(Drawing.from_strokes(on_canvas(name, random)).picture).save(folder / "queries" / f"{name}.png")
    return folder
