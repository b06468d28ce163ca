from dataclasses import replace

import numpy as np
import pytest
import torch

from staffroom import Finder, Page, StaffroomError
from staffroom.core.accidentals.detection import Detection
from staffroom.core.accidentals.finder.model import Networks
from staffroom.core.accidentals.finder.network import STRIDE
from staffroom.core.accidentals.training.targets import targets_for
from staffroom.core.annotation.edits import Edit
from staffroom.core.scores.datasets.crops import Crop
from staffroom.core.workspace.finders import retraining
from staffroom.core.workspace.finders.planning import plan
from staffroom.core.workspace.finders.training_set import VerifiedPage
from staffroom.core.workspace.job import Job, JobState
from tests.helpers import encoded


def known_at(workspace, symbols):
    """Whether the finder would learn anything about accidentals at each symbol's centre, and what."""
    page = VerifiedPage.load(workspace, workspace.overview.progress()[0])
    labelled, scale = page.labelled(), 12 / page.page.analyse().staff_space
    size = tuple(round(side * scale) // STRIDE * STRIDE for side in page.page.pixels.shape[::-1])
    targets = targets_for([Crop(labelled, np.eye(2, 3) * 12 / labelled.staff_space)], size, torch.device("cpu"))
    cells = [(0, 1, *(int(at * scale // STRIDE) for at in symbol.box.centre[::-1])) for symbol in symbols]
    answers = [bool(targets.centres[cell] > 0.5) if targets.known[cell] else None for cell in cells]
    return answers, targets.known.mean((0, 2, 3))


def test_an_unreviewed_place_is_never_taken_for_an_empty_one(workspace, page, tied):
    workspace.labels.record(page, [Edit(tied[0], "accepted"), Edit(tied[3], "rejected")], "Anna")
    answers, (heads, accidentals) = known_at(workspace, [tied[0], tied[3], tied[6]])
    assert answers == [True, False, None]
    assert (heads, accidentals < 0.01) == (0, True)
    workspace.labels.complete(page, "Anna", ["accidentals"])
    assert known_at(workspace, [])[1].tolist() == [0, 1]


@pytest.fixture
def four_pages(workspace, pixels, detection):
    for number in range(4):
        [page] = workspace.library.add_upload(f"{number}.png", encoded(pixels, "PNG", dpi=(number + 1,) * 2))
        workspace.labels.propose(page, detection)
        workspace.labels.complete(page, "Anna")


def spoil(finder, path):
    networks = Networks.of(finder.file)
    networks.finder.head.bias.data[1] -= 3
    networks.save(path)


def test_the_models_are_compared_on_pages_that_neither_saw_and_the_better_one_is_current(
    workspace, four_pages, monkeypatch, tmp_path
):
    monkeypatch.setattr(retraining, "retrain", lambda finder, _, run, __: spoil(finder, run.out))
    shipped, chosen = workspace.models.current().name, plan(workspace)
    worse = retraining.retrain_workspace(workspace, 1)
    assert (worse.status, workspace.models.current().name) == ("kept", shipped)
    workspace.models.use(worse.model)
    assert workspace.models.current().trained_on == sorted(each.page.id for each in chosen.training)
    assert plan(workspace).held_out == chosen.held_out

    def mend(_, __, run, ___):
        networks = Networks.of(Finder().file)
        networks.finder.head.bias.data[1] += 0.01
        networks.save(run.out)

    monkeypatch.setattr(retraining, "retrain", mend)
    better = retraining.retrain_workspace(workspace, 1)
    assert (better.status, workspace.models.finder().name) == ("switched", better.model)
    assert [row["errors"] == 0 for row in workspace.models.table()] == [False, False, True]
    assert len(workspace.proposer.stale_pages()) == 4
    workspace.models.use("shipped")
    assert workspace.proposer.stale_pages() == []


def test_with_too_few_pages_it_trains_and_asks(workspace, page, tied):
    workspace.labels.record(page, [Edit(symbol, "accepted") for symbol in tied], "Anna")
    state = retraining.retrain_workspace(workspace, 0.02)
    assert (state.status, workspace.models.current_file()) == ("undecided", None)
    workspace.models.use(state.model)
    assert len(workspace.models.finder().detect(workspace.library.read(page)).symbols) > len(tied)


def test_nothing_verified_is_a_clear_failure(workspace):
    with pytest.raises(StaffroomError, match="nothing to learn"):
        retraining.retrain_workspace(workspace, 1)
    assert Job(workspace.folder).state().status == "failed"


def test_a_job_runs_alone_can_be_cancelled_and_shows_a_crash(workspace):
    job = Job(workspace.folder)
    with job.running() as report:
        assert job.state().status == "running"
        with pytest.raises(StaffroomError, match="already running"):
            job.announce()
        job.cancel()
        report.stage("Next", 0)
    assert job.state().status == "cancelled"
    job.write(JobState("running"))
    assert "stopped unexpectedly" in job.state().message


def test_a_job_that_is_cancelled_before_its_process_runs_ends_as_cancelled(workspace, page):
    workspace.labels.complete(page, "Anna")
    job = Job(workspace.folder)
    job.announce()
    job.cancel()
    assert retraining.retrain_workspace(workspace, 1).status == "cancelled"


@pytest.mark.parametrize("content", ["", "[]", '{"status": "done", "progress": "most"}'])
def test_a_damaged_state_leaves_the_job_ready_to_start(workspace, content):
    job = Job(workspace.folder)
    job.write(JobState("done"))
    (job.log.parent / "state.json").write_text(content)
    assert job.state() == JobState()


def test_a_model_record_with_a_value_of_the_wrong_type_is_named(workspace):
    (workspace.folder / "models").mkdir()
    (workspace.folder / "models" / "accidentals-1.json").write_text('{"name": "accidentals-1", "figures": []}')
    with pytest.raises(StaffroomError, match=r"accidentals-1\.json.*damaged"):
        workspace.models.table()


def test_labels_on_a_page_where_no_music_is_seen_still_train(workspace, blank_file, detection):
    [page] = workspace.library.add(blank_file)
    symbols = tuple(replace(s, note_head=None) for s in detection.symbols if s.box.x < 700)
    workspace.labels.propose(page, Detection(Page(np.full((9, 9), 255, np.uint8)), "any", symbols))
    workspace.labels.complete(page, "Anna")
    assert len(VerifiedPage.load(workspace, workspace.overview.progress()[0]).labelled().symbols) == len(symbols)
