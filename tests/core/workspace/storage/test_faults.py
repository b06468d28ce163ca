"""Kills, a full disk and damaged files lose nothing, and a backup is whole."""

import errno
import os
import shutil
import signal
import sqlite3
import subprocess
import sys
import threading
from contextlib import closing

import pytest
from sqlalchemy import event

from staffroom import StaffroomError, UnusableFileError, Workspace
from staffroom.core.accidentals.finder.finder import SHIPPED_WEIGHTS
from staffroom.core.accidentals.finder.model import KIND, Networks
from staffroom.core.annotation.edits import Edit
from staffroom.core.runtime.model_files import load_model
from staffroom.core.workspace.finders import retraining
from staffroom.core.workspace.job import Job
from staffroom.core.workspace.storage.backup import back_up
from tests.helpers import encoded
from tests.test_released_formats import RELEASED

KILLED_AFTER = """
import os, signal, sys, staffroom, {module} as module

def killing(*arguments, _real=module.{function}, **options):
    _real(*arguments, **options)
    os.kill(os.getpid(), signal.SIGKILL)

module.{function} = killing
{work}
"""


def killed_after(module, function, work, *arguments):
    program = KILLED_AFTER.format(module=module, function=function, work=work)
    assert subprocess.run([sys.executable, "-c", program, *arguments]).returncode == -signal.SIGKILL


def dump(folder):
    with closing(sqlite3.connect(folder / "staffroom.sqlite")) as connection:
        return list(connection.iterdump())


def test_a_killed_import_leaves_nothing_and_can_be_repeated(workspace, page, tmp_path):
    workspace.labels.complete(page, "Anna")
    workspace.export_labels(tmp_path / "set", "coco")
    other = Workspace(tmp_path / "other")
    before, work = dump(other.folder), "staffroom.Workspace(sys.argv[1]).import_labels(sys.argv[2])"
    killed_after("staffroom.core.workspace.exchange.importing", "merge", work, other.folder, tmp_path / "set")
    assert dump(other.folder) == before
    assert other.import_labels(tmp_path / "set").added == len(workspace.labels.current(page))


def test_a_killed_retraining_changes_nothing_and_can_be_repeated(workspace, page, tied, monkeypatch):
    workspace.labels.record(page, [Edit(symbol, "accepted") for symbol in tied], "Anna")
    before = dump(workspace.folder)
    work = "from staffroom.core.workspace.finders.retraining import retrain_workspace\n"
    work += "retrain_workspace(staffroom.Workspace(sys.argv[1]), 0.02)"
    killed_after("staffroom.core.workspace.job", "Reporter.step", work, workspace.folder)
    assert (Job(workspace.folder).state().status, workspace.models.current_file()) == ("failed", None)
    assert dump(workspace.folder) == before
    monkeypatch.setattr(retraining, "retrain", lambda finder, _, run, __: shutil.copy(finder.file.path, run.out))
    assert retraining.retrain_workspace(workspace, 0.01).model


def test_a_killed_migration_leaves_the_old_format_whole(tmp_path):
    shutil.unpack_archive(RELEASED / "workspace-1.zip", tmp_path)
    before = dump(tmp_path)
    killed_after("alembic.op", "create_table", "staffroom.Workspace(sys.argv[1])", tmp_path)
    assert dump(tmp_path) == before
    assert list(Workspace(tmp_path).sketchbook("browser").lesson.examples()) == ["flat"]


def test_a_full_disk_is_named_and_leaves_no_part_of_a_file_or_an_edit(workspace, page, tied, blank_file, monkeypatch):
    def no_space(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    def no_more_pages(connection, _):
        connection.execute("PRAGMA max_page_count=1")

    before, files = dump(workspace.folder), list((workspace.folder / "files").iterdir())
    edits = [Edit(symbol, "unsure", comment="x" * 400) for symbol in tied]
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", no_space)
        with pytest.raises(OSError, match="No space left"):
            workspace.library.add(blank_file)
    event.listen(workspace.database._engine, "connect", no_more_pages)
    with pytest.raises(UnusableFileError, match="disk is full"):
        workspace.labels.record(page, edits, "Anna")
    assert (dump(workspace.folder), list((workspace.folder / "files").iterdir())) == (before, files)
    event.remove(workspace.database._engine, "connect", no_more_pages)
    workspace.labels.record(page, edits, "Anna")
    assert sum(label.state == "unsure" for label in workspace.labels.current(page)) == len(tied)


@pytest.mark.parametrize(
    "damage", [lambda content: content[:-999], lambda content: content[:-999] + bytes(999)], ids=["cut", "zeroed"]
)
def test_a_damaged_model_is_named_and_the_shipped_one_still_serves(workspace, page, tmp_path, damage):
    Networks(Networks.of(load_model(SHIPPED_WEIGHTS, KIND)).finder).save(tmp_path / "own")
    name = workspace.models.add(tmp_path / "own").name
    (workspace.folder / "models" / "current").write_text(name)
    file = workspace.models.current_file()
    file.write_bytes(damage(file.read_bytes()))
    with pytest.raises(UnusableFileError, match=f"{name}.*damaged"):
        workspace.find_symbols(page)
    workspace.models.use("shipped")
    assert workspace.find_symbols(page).model != name


def test_a_backup_of_a_busy_workspace_has_whole_edits_and_every_pages_file(workspace, page, tied, pixels, tmp_path):
    stop, busy = threading.Event(), threading.Event()

    def work():
        for number in range(10_000):
            workspace.library.add_upload("page", encoded(pixels[: 20 + number, :20], "PNG"))
            workspace.labels.record(page, [Edit(symbol, "unsure", comment=str(number)) for symbol in tied], "Anna")
            busy.set()
            if stop.is_set():
                return

    (worker := threading.Thread(target=work)).start()
    try:
        busy.wait()
        for copy in range(4):
            back_up(workspace.folder, tmp_path / f"copy {copy}")
    finally:
        stop.set()
        worker.join()
    for copy in (Workspace(folder) for folder in tmp_path.glob("copy *")):
        assert all(copy.library.read(each).width == each.width for each in copy.library.pages())
        events = sum(line.startswith('INSERT INTO "events"') for line in dump(copy.folder))
        assert (events > 0, events % len(tied)) == (True, 0)


@pytest.mark.parametrize(("target", "cause"), [(".", "already exists"), ("workspace/copy", "inside the workspace")])
def test_a_backup_overwrites_nothing(workspace, tmp_path, target, cause):
    with pytest.raises(StaffroomError, match=cause):
        back_up(workspace.folder, tmp_path / target)
