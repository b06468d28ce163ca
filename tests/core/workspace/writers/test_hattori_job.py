import numpy as np
import pytest
import torch

from staffroom.core.workspace.job import DONE, KEPT, UNDECIDED
from staffroom.core.workspace.writers import hattori_job
from staffroom.core.writers.hattori import hattori_training
from staffroom.core.writers.hattori.check import HattoriCheck
from staffroom.core.writers.hattori.windows import PATCH_SIDE, WINDOW_SIDE, keep_back

GOOD, FAIR, GUESSING = HattoriCheck(200, 2, 0.95, 2), HattoriCheck(200, 2, 0.8, 2), HattoriCheck(200, 2, 0.5, 1)


def test_no_patch_that_checks_overlaps_one_that_trains():
    centres = np.array([(x, y) for x in (100, 200) for y in range(100, 2100, 100)], float)
    trained, checked = keep_back(centres)
    assert centres[checked, 1].min() - centres[trained, 1].max() >= WINDOW_SIDE
    assert (trained.sum(), checked.sum()) == (30, 8)
    assert [part.sum() for part in keep_back(centres[:2])] == [2, 0]


def test_one_name_for_every_patch_is_guessing_however_common_that_hand_is():
    network = torch.nn.Sequential(torch.nn.AdaptiveAvgPool2d(1), torch.nn.Flatten(), torch.nn.Linear(1, 2))
    network[2].bias.data = torch.tensor([9.0, 0.0])
    pages = [(name, np.zeros((count, PATCH_SIDE, PATCH_SIDE), np.uint8)) for name, count in (("Anna", 90), ("Bo", 10))]
    check = HattoriCheck.of(network, ["Anna", "Bo"], pages)
    assert (check, check.has_learnt) == (HattoriCheck(100, 2, 0.5, 1), False)
    assert "has learnt" not in check.summary()
    assert check.caution().startswith("Do not rely on this answer.")


@pytest.mark.parametrize(
    ("check", "words"),
    [
        (
            HattoriCheck(200, 5, 0.6, 3),
            "has learnt 3 of 5 hands. Of 200 patches kept out of training it names 60% rightly",
        ),
        (HattoriCheck(200, 2, 1.0, 2), "over 99% rightly, where guessing gets 50%"),
        (HattoriCheck(6, 2, 0.83, 2), "close to guessing"),
        (HattoriCheck(0, 0, 0, 0), "could not be checked"),
    ],
)
def test_a_check_claims_no_more_than_it_shows(check, words):
    assert words in check.summary()


def test_a_training_replaces_the_network_only_if_that_is_no_loss(workspace, hands_folder, monkeypatch):
    for name in ("Anna", "Cy"):
        workspace.hands.enrol(name, workspace.library.add(hands_folder / "known" / name / "1.png")[0])
    monkeypatch.setattr(hattori_training, "_BATCH", 2)
    noise = np.random.default_rng(0).integers(256, size=(4, PATCH_SIDE, PATCH_SIDE), dtype=np.uint8)
    monkeypatch.setattr(hattori_job, "split_patches", lambda page: (noise, noise))

    def train(check, **options):
        """The new network scores `check`, and the present one what it scored before."""
        monkeypatch.setattr(HattoriCheck, "of", lambda *_: check)
        monkeypatch.setattr(hattori_job.HattoriModel, "check_on", lambda model, pages: model.check)
        return hattori_job.train_on_hands(workspace, 0.001, **options).status, hattori_job.trained_model(
            workspace
        ).check

    assert train(GUESSING) == (UNDECIDED, GUESSING)
    assert train(GOOD) == (DONE, GOOD)
    assert train(FAIR) == (KEPT, GOOD)
    assert train(GUESSING, replace_better=True) == (KEPT, GOOD)
    assert train(FAIR, replace_better=True) == (DONE, FAIR)
