"""A page that needs more memory than there is fails by name, and the others are still done."""

import sys
import threading

import cv2
import numpy as np
import pytest
import torch
from PIL import Image

from staffroom import Encoder, Finder, Workspace
from staffroom.core.batches.running import run_batch
from staffroom.core.batches.work import PageWork
from staffroom.core.runtime import memory_ceiling
from staffroom.core.runtime.out_of_memory import OutOfMemoryError, within_memory
from staffroom.core.scores.io.images import ImageFile
from tests.helpers import encoded

GIGABYTE = 2**30
GREEDY = {
    "numpy": lambda: np.empty(2**60, np.uint8),
    "torch": lambda: torch.empty(2**60, dtype=torch.uint8),
    "opencv": lambda: cv2.resize(np.zeros((2, 2), np.uint8), (2**30, 2**30)),
}


@pytest.fixture
def book(tmp_path):
    first, *rest = (Image.new("L", (60 + number, 80), 255) for number in range(1, 7))
    first.save(path := tmp_path / "book.tif", append_images=rest)
    return path


def exhaust(monkeypatch, owner, method, when, allocate=GREEDY["torch"]):
    real = getattr(owner, method)
    monkeypatch.setattr(owner, method, lambda self, what, *rest: allocate() if when(what) else real(self, what, *rest))


@pytest.mark.parametrize("library", GREEDY)
def test_only_the_guilty_pages_fail_and_a_resumed_batch_tries_them_again(staffroom, book, monkeypatch, library):
    command = ["accidentals", "detect", book, "--json", "--resume", book.with_name("journal")]
    with monkeypatch.context() as patch:
        exhaust(patch, Finder, "detect", lambda page: page.number == 2, GREEDY[library])
        exhaust(patch, ImageFile, "read", lambda index: index == 3, GREEDY[library])
        run = staffroom(*command)
    assert (run.status, [result["page"] for result in run.results]) == (1, [1, 3, 5, 6])
    assert [error.partition(";")[0] for error in run.errors] == [
        f"{book}: ran out of memory on page {number}" for number in (2, 4)
    ]
    assert [result["page"] for result in staffroom(*command).results] == [1, 2, 3, 4, 5, 6]


def test_a_page_that_fails_beside_a_greedy_one_is_done_alone(book):
    greedy, starved, errors = threading.Event(), threading.Event(), []

    def on_page(page):
        if page.number == 3:
            greedy.set()
            starved.wait(30)
            raise MemoryError
        if page.number == 2 and not starved.is_set():
            greedy.wait(30)
            starved.set()
            raise MemoryError
        return {"page": page.number}

    results = run_batch(PageWork("neighbours", lambda: on_page), [str(book)], errors.append)
    assert [result["page"] for result in results] == [1, 2, 4, 5, 6]
    assert ["page 3" in error.cause for error in errors] == [True]


def test_hands_are_enrolled_and_grouped_without_the_guilty_page(staffroom, hands_folder, book, monkeypatch):
    exhaust(monkeypatch, Encoder, "describe", lambda page: page.width < 100)
    files = [book, hands_folder / "known" / "Anna"]
    for command in (["enrol", "Anna"], ["group"]):
        run = staffroom("writers", *command, *files, "--json")
        assert (run.status, len(run.results)) == (1, 2)
        assert run.errors[0].startswith(f"{book}: ran out of memory on page 1")


def notes_after_work(folder):
    intake = Workspace(folder).intake
    while intake.work():
        pass
    assert not intake.backlog().is_busy
    return [text for text, _ in intake.backlog().notes]


def test_the_dashboards_background_names_the_guilty_upload_and_page(workspace, book, monkeypatch):
    workspace.intake.receive("huge.png", encoded(np.zeros((9, 9), np.uint8), "PNG"))
    workspace.library.add(book)
    exhaust(monkeypatch, ImageFile, "measure", lambda _: True, GREEDY["numpy"])
    exhaust(monkeypatch, Finder, "propose", lambda page: page.number == 2)
    assert [note.partition(";")[0] for note in notes_after_work(workspace.folder)] == [
        "huge.png: ran out of memory on the file",
        "book.tif: ran out of memory on page 2",
    ]
    assert workspace.proposer.stale_pages() == [2]


def test_a_page_that_the_server_died_on_twice_is_passed_over(workspace, book, tmp_path, monkeypatch):
    workspace.library.add(book)
    left_by_a_kill = []

    def die(*_):
        left_by_a_kill[:] = [(file, file.read_bytes()) for file in workspace.folder.glob("incoming/*")]
        raise SystemExit

    with monkeypatch.context() as patch:
        patch.setattr(Finder, "propose", die)
        for _ in range(2):
            with pytest.raises(SystemExit):
                Workspace(workspace.folder).intake.work()
            for file, content in left_by_a_kill:
                file.write_bytes(content)
    [note] = notes_after_work(workspace.folder)
    assert note.startswith("book.tif: Staffroom was stopped twice while reading page 1")
    assert workspace.proposer.stale_pages() == [1]


def test_other_errors_are_not_blamed_on_memory():
    with pytest.raises(FileNotFoundError), within_memory("a.png", 1):
        raise FileNotFoundError(2, "No such file", "out of memory.png")


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux grants memory that it does not have.")
@pytest.mark.parametrize(
    ("group", "files"),
    [
        ("0::/job/step", {"job/memory.max": 3 * GIGABYTE, "job/step/memory.max": "max", "job/memory.stat": "anon 0"}),
        ("4:memory:/hidden", {"memory/memory.limit_in_bytes": 3 * GIGABYTE, "memory/memory.stat": "total_rss 0"}),
    ],
)
def test_a_page_cannot_take_what_its_container_would_be_killed_for(tmp_path, monkeypatch, group, files):
    own = memory_ceiling.PROCESSES / "self/status"
    for name, text in {**files, "self/cgroup": group, "meminfo": "MemAvailable: 99000000 kB\nSwapFree: 0 kB"}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{text}\n")
    (tmp_path / "self/status").symlink_to(own)
    for name, value in {"PROCESSES": tmp_path, "GROUPS": tmp_path, "_LEAST_ROOM": GIGABYTE}.items():
        monkeypatch.setattr(memory_ceiling, name, value)
    with within_memory("a.png", 1):
        np.empty(2 * GIGABYTE, np.uint8)
        with pytest.raises(OutOfMemoryError), within_memory("b.png", 1):
            np.empty(3 * GIGABYTE, np.uint8)
    assert len(np.empty(3 * GIGABYTE, np.uint8))
