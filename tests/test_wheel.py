import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
import safetensors
from hatchling.builders.wheel import WheelBuilder

from staffroom.core.runtime.model_files import FORMAT_VERSION

ROOT = Path(__file__).parents[1]

THREE_JOBS_OFFLINE = """
import json, sys

def refuse_network(event, _):
    if event in ("socket.connect", "socket.getaddrinfo"):
        raise RuntimeError("no network")

sys.addaudithook(refuse_network)
import staffroom

score, support, drawing = sys.argv[1:]
workspace = staffroom.Workspace("workspace")
workspace.hands.enrol("Print", workspace.library.add(score)[0])
page = staffroom.read_page(score)
print(json.dumps([
    staffroom.__file__,
    len(staffroom.detect_accidentals(page).symbols),
    workspace.hands.gallery().identify(page).enrolled_as,
    staffroom.Lesson.from_folder(support).classify(staffroom.read_drawing(drawing)).label,
]))
"""


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    [wheel] = WheelBuilder(str(ROOT)).build(directory=str(folder), versions=["standard"])
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(folder / "site")
    return folder / "site"


def test_the_three_jobs_run_from_the_wheel_offline(installed, score_file, drawings_folder, detection, tmp_path):
    files = [score_file, drawings_folder / "support", drawings_folder / "queries" / "flat.png"]
    environment = {**os.environ, "PYTHONPATH": str(installed)}
    output = subprocess.check_output([sys.executable, "-c", THREE_JOBS_OFFLINE, *files], cwd=tmp_path, env=environment)
    assert json.loads(output) == [str(installed / "staffroom" / "__init__.py"), len(detection.symbols), "Print", "flat"]


def test_the_weights_are_small_and_each_has_a_card_that_names_it(installed):
    weights = list(installed.rglob("*.safetensors"))
    assert len(weights) == 8
    assert sum(file.stat().st_size for file in weights) <= 40_000_000
    for file in weights:
        card = file.with_suffix(".md").read_text(encoding="utf-8")
        with safetensors.safe_open(file, "pt") as opened:
            header = json.loads(opened.metadata()["staffroom"])
        assert header["format"] == FORMAT_VERSION
        assert f"`{header['name']}`" in card.splitlines()[0]
        assert "staffroom train" in card


def test_the_wheel_has_the_components_and_states_the_weights_terms(installed):
    components = Path("staffroom", "dashboard", "components")
    shipped, own = ({f.relative_to(root) for f in (root / components).rglob("*")} for root in (installed, ROOT))
    assert shipped == own
    assert "non-commercial" in next(installed.glob("*.dist-info/METADATA")).read_text(encoding="utf-8").split("\n\n")[0]
