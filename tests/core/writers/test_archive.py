import shutil

import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score
from sklearn.metrics.cluster import pair_confusion_matrix

from staffroom import StaffroomError
from staffroom.core.writers.archive import find_sources
from staffroom.core.writers.encoder.model import Encoder, shipped_encoder
from staffroom.core.writers.evaluation.archive_evaluation import adjusted_rand_index, evaluate_archive
from staffroom.core.writers.training.calibrating import Pairing, Relation, calibrate


def touch(folder, *files):
    for file in files:
        (folder / file).parent.mkdir(parents=True, exist_ok=True)
        (folder / file).touch()


def test_folds_follow_the_alphabet_and_related_hands_share_one(tmp_path):
    touch(tmp_path / "all", "a/x/1.png", "a/y/deep/1.png", "b/1.png", "d/x/1.png", "d_copyist/x/1.png", "e/x/1.png")
    touch(tmp_path, "C/x/1.png", "all/sources.csv")
    sources = find_sources(tmp_path / "all", [tmp_path / "C"], ["d*"])
    assert [(each.hand, each.manuscript, each.kin, each.fold) for each in sources] == [
        ("a", "x", "a", 0),
        ("a", "y", "a", 0),
        ("b", "", "b", 1),
        ("C", "x", "C", 2),
        ("d", "x", "d", 0),
        ("d_copyist", "x", "d", 0),
        ("e", "x", "e", 2),
    ]
    with pytest.raises(StaffroomError, match="No hand's name fits 'z"):
        find_sources(tmp_path / "all", related=["z*"])


@pytest.fixture(scope="module")
def archive(hands_folder, tmp_path_factory):
    """Anna has two manuscripts, and Bo one of three pages."""
    folder = tmp_path_factory.mktemp("archive")
    for name, last in (("Anna", "late"), ("Bo", "early")):
        shutil.copytree(hands_folder / "known" / name, folder / name / "early")
        (folder / name / last).mkdir(exist_ok=True)
        shutil.copy(hands_folder / "doubt" / f"{name}.png", folder / name / last / "3.png")
    return find_sources(folder)


def test_each_test_of_the_table_gets_its_own_pages(archive):
    (_, figures), (title, without) = evaluate_archive([shipped_encoder()], archive, without="Bo")
    tests = ("one_hand", "same_manuscript", "other_manuscript", "hand_taken_out")
    assert [figures[f"{test}_trials"] for test in tests] == [6, 1, 3, 6]
    assert [figures[f"{test}_wrong_names"] for test in tests] == [0, 0, 0, 0]
    assert (figures["other_manuscript_named_rightly"], figures["answers_that_hold_halved"]) == (1, 1)
    assert (title, without["other_manuscript_trials"], "one_hand_trials" in without) == ("folders without Bo", 3, False)


def test_a_fold_is_not_measured_by_an_encoder_that_saw_it(archive):
    encoder = Encoder()
    encoder.archive_hands = frozenset({"Anna"})
    with pytest.raises(StaffroomError, match="trained on hands of fold 0"):
        next(evaluate_archive([encoder] * 3, archive))


def test_the_rand_index_of_pairs_is_that_of_the_labels():
    hands, groups = np.random.default_rng(0).integers(3, size=(2, 40))
    groups[:25] = hands[:25]
    assert adjusted_rand_index(pair_confusion_matrix(hands, groups)) == pytest.approx(
        adjusted_rand_score(hands, groups)
    )


def test_the_calibration_finds_the_likelihood_ratio_of_two_bells():
    random = np.random.default_rng(0)
    trials = [
        Pairing(similarity, 900, kind, ("a", kind.name), True)
        for kind, mean in ((Relation.STRANGER, 0), (Relation.SAME_MANUSCRIPT, 0.3))
        for similarity in random.normal(mean, 0.1, 8000)
    ]
    assert calibrate(trials).log_ratios([0.2, 0.3], 900) == pytest.approx([1.5, 4.5], abs=0.4)
