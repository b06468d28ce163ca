"""The database needs nothing that a network folder lacks."""

import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from sqlalchemy import func, insert, select

from staffroom import UnusableFileError, Workspace
from staffroom.core.workspace.storage import database, mounts
from staffroom.core.workspace.storage.backup import back_up
from staffroom.core.workspace.storage.schema import melodies


def journal_mode(folder):
    with closing(sqlite3.connect(folder / "staffroom.sqlite")) as connection:
        return connection.execute("PRAGMA journal_mode").fetchone()[0]


@pytest.fixture
def earlier_program(workspace):
    """Holds the workspace open, with a melody that is only in the write-ahead log."""
    with closing(sqlite3.connect(workspace.folder / "staffroom.sqlite", autocommit=True)) as connection:
        connection.execute("PRAGMA journal_mode=WAL")
        connection.execute("INSERT INTO melodies VALUES ('me', '[1]')")
        yield connection


def test_a_new_workspace_has_no_write_ahead_log(workspace):
    assert journal_mode(workspace.folder) == "delete"


@pytest.mark.parametrize("backed_up", [False, True])
def test_the_log_of_an_earlier_release_is_taken_in_without_shared_memory(
    workspace, earlier_program, tmp_path, backed_up
):
    folder = shutil.copytree(workspace.folder, tmp_path / "crashed", ignore=shutil.ignore_patterns("*-shm"))
    assert (folder / "staffroom.sqlite-wal").stat().st_size
    (folder / "staffroom.sqlite-shm").mkdir()
    if backed_up:
        back_up(folder, folder := tmp_path / "copy")
    with ThreadPoolExecutor(4) as pool:
        assert [each.sketchbook("me").paper() for each in pool.map(Workspace, [folder] * 4)] == [[1]] * 4
    assert journal_mode(folder) == "delete"


def test_a_log_that_another_program_holds_open_is_refused_until_it_closes(workspace, earlier_program, monkeypatch):
    monkeypatch.setattr(database, "PATIENCE_SECONDS", 0.1)
    with pytest.raises(UnusableFileError, match="another program"):
        Workspace(workspace.folder)
    earlier_program.close()
    assert Workspace(workspace.folder).sketchbook("me").paper() == [1]


def test_people_read_while_a_large_change_is_being_made(workspace):
    with workspace.database.writing() as writer:
        writer.execute(insert(melodies), [{"owner": str(number), "sheet": "x" * 10**5} for number in range(100)])
        with workspace.database.reading() as reader:
            assert reader.execute(select(func.count()).select_from(melodies)).scalar() == 0


def test_a_reading_inside_another_does_not_wait_for_a_writer_who_waits_for_it(workspace):
    with closing(sqlite3.connect(workspace.folder / "staffroom.sqlite", timeout=0)) as writer:
        with workspace.database.reading() as reader:
            reader.execute(select(melodies)).all()
            writer.execute("INSERT INTO melodies VALUES ('me', '[1]')")
            with pytest.raises(sqlite3.OperationalError, match="locked"):
                writer.commit()
            assert workspace.sketchbook("me").paper() == []
        writer.commit()
    assert workspace.sketchbook("me").paper() == [1]


@pytest.mark.parametrize(
    ("mount", "cause"),
    [
        ("nfs4 rw,vers=4.2,local_lock=none", None),
        ("cifs rw,vers=3.1.1", None),
        ("nfs rw,vers=3,nolock", "nolock"),
        ("cifs rw,nobrl", "nobrl"),
        ("fuse.sshfs rw", "sshfs"),
    ],
)
def test_a_network_folder_is_refused_only_if_its_locks_stay_on_one_computer(tmp_path, monkeypatch, mount, cause):
    monkeypatch.setattr(mounts, "MOUNTS", tmp_path / "mounts")
    mounts.MOUNTS.write_text(f"/dev/sda / ext4 rw 0 0\nserver:/ {tmp_path}/our\\040music {mount} 0 0\n")
    assert Workspace(tmp_path / "our music too").library.pages() == []
    if cause:
        with pytest.raises(UnusableFileError, match=f"without shared file locks .*{cause}"):
            Workspace(tmp_path / "our music" / "scores")
    else:
        assert Workspace(tmp_path / "our music" / "scores").library.pages() == []
