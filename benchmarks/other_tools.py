"""Loads Staffroom's exports in the real Ultralytics and the real Label Studio, and stops at the first that fails.

    python benchmarks/other_tools.py ENVIRONMENTS [--python python3.12] [--only ultralytics|label-studio]

Each tool is installed from PyPI into a virtual environment of its own under ENVIRONMENTS, unless it is there already.
Neither is a dependency of Staffroom. Both run offline and report no usage, and Label Studio listens on 127.0.0.1.
"""

import argparse
import io
import json
import os
import secrets
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import requests
from PIL import Image

from staffroom import Workspace
from staffroom.core.annotation.edits import Edit
from staffroom.core.annotation.labels import FIRST_ADDED_ID
from staffroom.core.scores.symbols import Box, Symbol
from staffroom.sample_data.engraved import engraved_page

OWN_CLASS = 'custos: "é", 1'
TRAIN = """
import json, sys
from ultralytics import YOLO, settings
from ultralytics.utils import USER_CONFIG_DIR

settings.update(sync=False)
(USER_CONFIG_DIR / "Arial.ttf").touch()  # It would be downloaded, though only plots need it.
quick = {"epochs": 1, "imgsz": 96, "batch": 2, "workers": 0, "device": "cpu"}
loaded = []
for data in sys.argv[1:]:
    model = YOLO("yolo11n.yaml")
    model.train(data=data, amp=False, plots=False, pretrained=False, **quick)
    pages = model.trainer.train_loader.dataset.labels
    loaded.append({"pages": len(pages), "boxes": sum(len(page["cls"]) for page in pages)})
print(json.dumps(loaded))
"""


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("environments", type=Path, help="A folder outside the project.")
    parser.add_argument("--python", default=sys.executable, help="A Python that both tools support.")
    parser.add_argument("--only", choices=["label-studio", "ultralytics"])
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        workspace = reviewed_workspace(folder / "workspace")
        for tool, check in (("label-studio", check_label_studio), ("ultralytics", check_ultralytics)):
            if options.only not in (None, tool):
                continue
            programs = install(tool, options.environments.absolute() / tool, options.python)
            for proposals in (False, True):
                (own := folder / f"{tool} {proposals}").mkdir()
                print(f"{tool}, {'with' if proposals else 'without'} proposals", flush=True)
                check(programs, workspace, own, proposals)


def install(package, environment, python):
    """The folder of the environment's programs."""
    programs = environment / ("Scripts" if os.name == "nt" else "bin")
    if not environment.exists():
        subprocess.run([python, "-m", "venv", environment], check=True)
    subprocess.run([programs / "python", "-m", "pip", "install", "--quiet", package], check=True)
    return programs


def reviewed_workspace(folder):
    """Three complete pages with a class of the user's own, one that is complete for accidentals, and a started one."""
    workspace = Workspace(folder)
    workspace.classes.add(OWN_CLASS)
    for seed, name in enumerate(["scan.tif.jpg", "Étude no. 1.png", "edition.pdf", "started.png", "third.png"]):
        picture, content = Image.fromarray(255 - engraved_page(seed, 8).ink), io.BytesIO()
        picture.save(content, Image.registered_extensions()[Path(name).suffix], resolution=300)
        [page] = workspace.library.add_upload(name, content.getvalue())
        workspace.find_symbols(page)
        if seed < 2 or seed > 3:
            own = Symbol(FIRST_ADDED_ID, OWN_CLASS, Box(10, 10, 40, 60))
            workspace.labels.record(page, [Edit(own, "added")], "Anna")
            workspace.labels.complete(page, "Anna")
        elif seed == 2:
            workspace.labels.complete(page, "Anna", ["accidentals"])
        else:
            signs = [label.symbol for label in workspace.labels.current(page) if label.symbol.note_head is not None]
            workspace.labels.record(page, [Edit(symbol, "accepted") for symbol in signs[:3]], "Anna")
    return workspace


def expect(what, found, wanted):
    print(f"  {what}: {found}", flush=True)
    if found != wanted:
        sys.exit(f"Expected {wanted}.")


def check_ultralytics(programs, workspace, folder, proposals):
    """A network trains for one epoch on each data set and on a split, and must have been given every page and box."""
    environment = {**os.environ, "YOLO_OFFLINE": "true", "YOLO_AUTOINSTALL": "false", "YOLO_CONFIG_DIR": str(folder)}
    sets = workspace.export_labels(folder / "export", "yolo", proposals=proposals)
    files = [folder / "export" / each.folder / "data.yaml" for each in sets]
    training, *_ = workspace.export_labels(folder / "split", "yolo", proposals=proposals, split="34,33,33")
    sets, files = [*sets, training], [*files, folder / "split" / "data.yaml"]
    command = [programs / "python", "-c", TRAIN, *files]
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, check=False)
    if done.returncode:
        sys.exit(done.stdout + done.stderr)
    for each, loaded in zip(sets, json.loads(done.stdout.splitlines()[-1]), strict=True):
        expect(
            f"{each.subset or each.scope}, trained on",
            loaded,
            {"pages": each.pages, "boxes": each.boxes + each.proposals},
        )


def check_label_studio(programs, workspace, folder, proposals):
    """Each data set becomes a project, whose images must be served and whose own export must come back unchanged."""
    export = folder / "export"
    sets = workspace.export_labels(export, "label-studio", proposals=proposals)
    with label_studio(programs, folder, export) as call:
        for each in sets:
            own = export / each.folder
            config = (own / "config.xml").read_text(encoding="utf-8")
            project = call("/api/projects/", {"title": each.scope, "label_config": config}).json()["id"]
            call("/api/storages/localfiles/", {"project": project, "path": str(own / "images")})
            call(f"/api/projects/{project}/import", json.loads((own / "tasks.json").read_bytes()))
            returned = call(f"/api/projects/{project}/export?exportType=JSON")
            served = {call(task["data"]["image"]).content for task in returned.json()}
            images = {file.read_bytes() for file in (own / "images").iterdir()}
            expect(f"{each.scope}, images served", len(served & images), each.pages)
            (file := folder / f"{each.scope}.json").write_bytes(returned.content)
            report = workspace.import_labels(file)
            outcome = {"known": report.known, "added": report.added, "disputed": report.disputed}
            expect(f"{each.scope}, boxes that came back", outcome, {"known": each.boxes, "added": 0, "disputed": 0})


@contextmanager
def label_studio(programs, folder, export):
    """Gives a function that calls a new server's API: GET, or POST if there is something to send."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    token = secrets.token_hex(20)
    settings = {
        "LOCAL_FILES_SERVING_ENABLED": "true",
        "LOCAL_FILES_DOCUMENT_ROOT": str(export),
        "COLLECT_ANALYTICS": "false",
        "LATEST_VERSION_CHECK": "false",
        "SENTRY_DSN": "",
        "FRONTEND_SENTRY_DSN": "",
    }
    command = [programs / "label-studio", "start", "--no-browser", "--internal-host", "127.0.0.1", "--port", str(port)]
    # Its database takes minutes to set up, so it is kept, and each run is a new user.
    command += ["--data-dir", programs.parent / "data", "--username", f"{secrets.token_hex(4)}@example.org"]
    command += ["--password", secrets.token_hex(12)]
    command += ["--user-token", token, "--enable-legacy-api-token"]
    session = requests.Session()
    session.trust_env, session.headers["Authorization"] = False, f"Token {token}"

    def call(path, content=None):
        answer = session.request(
            "POST" if content else "GET", f"http://127.0.0.1:{port}{path}", json=content, timeout=120
        )
        if not answer.ok:
            sys.exit(f"{path}: {answer.status_code} {answer.text[:500]}")
        return answer

    with (log := folder / "server.log").open("wb") as output:
        server = subprocess.Popen(command, cwd=folder, env=os.environ | settings, stdout=output, stderr=output)
    try:
        while server.poll() is None:
            with suppress(requests.ConnectionError):
                call("/health")
                break
            time.sleep(1)
        else:
            sys.exit(log.read_text(errors="replace"))
        yield call
    finally:
        server.terminate()
        server.wait()


if __name__ == "__main__":
    main()
