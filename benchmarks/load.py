"""Five annotators and thirty students on one shared server, on loopback, while a model trains.

Usage: python -m benchmarks.load [MINUTES]

The clients send what the browser's components send, so that the cores go to the server and not to 35 browsers.
"""

import json
import re
import subprocess
import sys
import tempfile
import time
import uuid
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import psutil
import requests
from sqlalchemy import select
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.sync.client import connect

from staffroom.core.notes.lessons.built_in import built_in_examples
from staffroom.core.workspace.storage import schema
from staffroom.dashboard.server.links import Links
from staffroom.dashboard.server.workspaces import base_url
from staffroom.sample_data.engraved import engraved_page
from staffroom.sample_data.melody import sample_paper
from staffroom.sample_data.symbols import NAMES, on_canvas
from tests.browser.server import Server
from tests.helpers import encoded

ANNOTATORS, STUDENTS = 5, 30
SECONDS_AN_EDIT, SECONDS_A_STROKE = 1, 4


class Load:
    def __init__(self, server, minutes):
        self.server, self.links = server, Links.of_workspace(server.workspace.folder)
        self.base, self.end = f"{server.url}/{base_url(server.workspace.folder)}", time.monotonic() + 60 * minutes
        self.seconds, self.sent, self.foreign = defaultdict(list), [], []

    @contextmanager
    def timed(self, name):
        started = time.monotonic()
        yield
        self.seconds[name].append(time.monotonic() - started)

    def turns(self, random, seconds):
        while time.sleep(random.uniform(0, 2 * seconds)) or time.monotonic() < self.end:
            yield

    def ask(self, path, cookie, body=None):
        response = requests.request("POST" if body else "GET", self.base + path, json=body, headers={"Cookie": cookie})
        response.raise_for_status()
        return response.json()

    def annotate(self, number):
        random, cookie = np.random.default_rng(number), f"{self.links.cookie}={self.links.team}"
        for _ in self.turns(random, SECONDS_AN_EDIT):
            seen = self.ask(f"/pages/{random.integers(1, 7)}", cookie)
            label, key = seen["labels"][random.integers(len(seen["labels"]))], uuid.uuid4().hex
            edit = {**label, "state": "accepted", "key": key, "builds_on": []}
            message = {"page": seen["page"]["id"], "file": seen["page"]["file"], "author": f"A{number}", "blind": False}
            with self.timed("an edit"):
                self.ask("/edits", cookie, [{**message, "edits": [edit]}])
            self.sent.append(key)

    def teach(self, number):
        random, cookie = np.random.default_rng(number), self.student(number)
        address = self.server.url.replace("http", "ws") + "/_stcore/stream"
        with connect(
            address,
            additional_headers={"Cookie": cookie},
            max_size=None,
            open_timeout=60,
            ping_interval=None,
            proxy=None,
        ) as socket:
            canvas = self.rerun(socket, number)
            for _ in self.turns(random, SECONDS_A_STROKE):
                strokes = on_canvas(random.choice(NAMES), random)
                paths = [
                    {
                        "path": [["L", *point] for point in line.tolist()],
                        "left": float(line[:, 0].min()),
                        "top": float(line[:, 1].min()),
                    }
                    for line in strokes
                ]
                with self.timed("a stroke under Teach"):
                    self.rerun(socket, number, canvas, {"drawing": {"raw": {"objects": paths}, "data": None}})

    def rerun(self, socket, number, canvas=None, value=None):
        message, answered = BackMsg(rerun_script={"page_name": "notes"}), False
        if canvas:
            message.rerun_script.fragment_id = canvas[1]
            message.rerun_script.widget_states.widgets.add(id=canvas[0], json_value=json.dumps(value))
        socket.send(message.SerializeToString())
        while not (received := ForwardMsg.FromString(raw := socket.recv(120))).HasField("script_finished"):
            self.foreign += [each for each in re.findall(rb"of student (\d+)\.", raw) if int(each) != number]
            component = received.delta.new_element.bidi_component
            answered |= component.component_name == "staffroom_answer"
            if "canvas" in component.component_name:
                canvas = component.id, received.delta.fragment_id
        if value and not answered:
            raise RuntimeError("A stroke got no answer.")
        return canvas

    def write(self, number):
        random, cookie, sheet = np.random.default_rng(number), self.student(number), []
        for _ in self.turns(random, SECONDS_A_STROKE):
            sheet = sheet if len(sheet) < len(tune := sample_paper()) else []
            points = np.array(tune[len(sheet)]["points"])
            sheet.append({"points": (points + random.normal(0, 0.02, points.shape)).round(2).tolist()})
            with self.timed("a stroke under Write"):
                self.ask("/melody", cookie, {"sheet": sheet, "lessons": []})
        if self.ask("/melody", cookie)["sheet"] != sheet:
            self.foreign.append(number)

    def student(self, number):
        return f"{self.links.cookie}={self.links.student}; staffroom_browser=student{number}"


def fill(workspace):
    for seed in range(8):
        [page] = workspace.library.add_upload(f"{seed}.png", encoded(255 - engraved_page(seed).ink, "PNG"))
        workspace.find_symbols(page)
        if seed >= 6:
            workspace.labels.complete(page, "Benchmark")
    lesson = built_in_examples("Clefs and accidentals")
    for number in range(STUDENTS):
        workspace.sketchbook(f"student{number}").lesson.change(
            {f"{name} of student {number}.": own for name, own in lesson.items()}
        )


def main(minutes=10):
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(ANNOTATORS + STUDENTS) as pool:
        server = Server(Path(folder), "--share", "--address", "127.0.0.1")
        fill(server.workspace)
        server.start()
        retrain = ["accidentals", "retrain", "--minutes", str(minutes), "--workspace", folder]
        training = subprocess.Popen([sys.executable, "-m", "staffroom", *retrain], stderr=subprocess.DEVNULL)
        try:
            load, memory = Load(server, float(minutes)), []
            clients = [pool.submit(load.annotate, number) for number in range(ANNOTATORS)]
            clients += [pool.submit(load.write if number % 2 else load.teach, number) for number in range(STUDENTS)]
            for _ in range(10):
                time.sleep(6 * float(minutes))
                memory.append(round(psutil.Process(server.process.pid).memory_info().rss / 1e6))
            for client in clients:
                client.result()
            print(f"The model trained throughout: {training.poll() is None}")
        finally:
            training.kill()
            server.kill()
        with server.workspace.database.reading() as connection:
            stored = set(connection.execute(select(schema.events.c.key)).scalars())
    print(f"Edits sent: {len(load.sent)}; lost: {len(set(load.sent) - stored)}. Others' seen: {len(load.foreign)}")
    print(f"The server's MB after each tenth: {memory}")
    for name, seconds in load.seconds.items():
        print(
            f"{name} ({len(seconds)}): median {np.median(seconds):.3f} s, 95% within {np.quantile(seconds, 0.95):.3f} s"
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
