"""`detect` and `identify` on a cluster, and after an interruption."""

import os
import signal
import threading

import pytest
from distributed import LocalCluster
from PIL import Image

from staffroom import Finder
from staffroom.cli import output
from staffroom.core.batches.running import run_batch
from staffroom.core.batches.work import PageWork
from staffroom.sample_data.engraved import engraved_page
from tests.small_hands import write_small_hands

PAGES = 12


@pytest.fixture(scope="module")
def book(tmp_path_factory):
    first, *rest = (Image.fromarray(255 - engraved_page(seed, 2).ink[:, :500]) for seed in range(PAGES))
    first.save(path := tmp_path_factory.mktemp("book") / "book.tif", append_images=rest)
    return path


@pytest.fixture(scope="module")
def cluster():
    with LocalCluster(n_workers=2, threads_per_worker=2, host="127.0.0.1", dashboard_address=None) as cluster:
        yield cluster


def after_page(monkeypatch, number, act):
    def print_and_act(result, print_json=output.print_json):
        print_json(result)
        if result["page"] == number:
            act()

    monkeypatch.setattr(output, "print_json", print_and_act)


def test_a_cluster_that_loses_a_worker_gives_each_page_once_as_a_plain_run_does(staffroom, book, cluster, monkeypatch):
    command = ["accidentals", "detect", book.with_name("missing.png"), book, "--json"]
    plain = staffroom(*command)
    after_page(monkeypatch, 1, lambda: os.kill(cluster.workers[0].pid, signal.SIGKILL))
    shared = staffroom(*command, "--scheduler", cluster.scheduler_address)
    assert [result["page"] for result in shared.results] == list(range(1, PAGES + 1))
    assert (shared.results, shared.status, shared.errors[:1]) == (plain.results, 1, plain.errors)


def test_workers_identify_by_the_workspaces_hands(staffroom, hands_folder, cluster, tmp_path):
    small = write_small_hands(hands_folder, tmp_path / "hands")
    staffroom("writers", "enrol", "--folders", small / "known")
    command = ["writers", "identify", small / "doubt", "--json"]
    shared = staffroom(*command, "--scheduler", cluster.scheduler_address).results
    assert [result["writer"] for result in shared] == ["Anna", "Bo", "Cy"]
    assert [result["patches"] for result in shared] == [result["patches"] for result in staffroom(*command).results]


def test_a_page_that_kills_its_worker_or_exhausts_it_fails_alone(book, cluster):
    def on_page(page):
        if page.number == 4:
            os.kill(os.getpid(), signal.SIGKILL)
        if page.number == 9:
            raise MemoryError
        # A neighbour of the killer is still at work when it strikes.
        threading.Event().wait(0.5 * (page.number < 4))
        return {"page": page.number}

    errors, work = [], PageWork("greedy", lambda: on_page)
    results = run_batch(work, [str(book)], errors.append, cluster.scheduler_address)
    assert [result["page"] for result in results] == [1, 2, 3, 5, 6, 7, 8, 10, 11, 12]
    assert [error.file for error in errors] == [str(book)] * 2
    assert "page 4 stopped" in errors[0].cause
    assert "out of memory on page 9" in errors[1].cause


def test_the_other_worker_finishes_when_one_is_killed_for_good(book, cluster):
    def on_page(page):
        threading.Event().wait(0.2)
        return {"page": page.number}

    cluster.wait_for_workers(2)
    errors, doomed = [], cluster.workers[1]
    results = run_batch(PageWork("patient", lambda: on_page), [str(book)], errors.append, cluster.scheduler_address)
    first = next(results)
    # A nanny that is closing does not start its worker again.
    doomed.close_gracefully()
    os.kill(doomed.pid, signal.SIGKILL)
    assert [result["page"] for result in (first, *results)] == list(range(1, PAGES + 1))
    assert (errors, len(cluster.scheduler.workers)) == ([], 1)


def test_detect_loads_its_model_once(staffroom, blank_file, monkeypatch):
    loaded, load = [], Finder.__init__
    monkeypatch.setattr(Finder, "__init__", lambda *arguments: loaded.append(1) or load(*arguments))
    assert staffroom("accidentals", "detect", blank_file, "--device", "cpu").status == 0
    assert len(loaded) == 1


def test_an_interrupted_batch_does_only_the_rest_and_prints_all(staffroom, book, tmp_path, monkeypatch):
    command, journal, detected = ["accidentals", "detect", book, "--json"], tmp_path / "journal", []
    plain = staffroom(*command)
    with monkeypatch.context() as patch:
        after_page(patch, 9, lambda: signal.default_int_handler(signal.SIGINT, None))
        assert staffroom(*command, "--resume", journal).status == 130
    journal.write_bytes(journal.read_bytes()[:-20])
    monkeypatch.setattr(
        Finder, "detect", lambda *both, detect=Finder.detect: detected.append(both[1].number) or detect(*both)
    )
    assert staffroom(*command, "--resume", journal).results == plain.results
    assert sorted(detected) == [8, 9, 10, 11, 12]
    staffroom(*command, "--resume", journal, "--staff-space", 21)
    assert len(detected) == 5 + PAGES


def test_another_file_is_never_taken_for_a_journal(staffroom, book):
    before = book.read_bytes()
    assert "not the journal" in staffroom("accidentals", "detect", book, "--resume", book).errors[0]
    assert book.read_bytes() == before
