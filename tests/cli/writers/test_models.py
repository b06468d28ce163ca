"""`train writers` and `evaluate writers`, on tiny data sets in their publishers' layouts."""

import shutil

import numpy as np
import pytest
from PIL import Image

from staffroom import Encoder, HattoriModel
from staffroom.core.writers.hattori import hattori_training
from staffroom.core.writers.training import back_end, network_training, steadying
from tests.small_hands import write_small_hands

ONE_NOTE_HEAD = (
    "<Nodes><Node><Id>0</Id><ClassName>noteheadFull</ClassName><Top>150</Top><Left>220</Left>"
    "<Width>20</Width><Height>20</Height><Mask>0:0 1:400</Mask></Node></Nodes>"
)


@pytest.fixture(autouse=True)
def _small_batches(monkeypatch):
    for module in (network_training, steadying, hattori_training):
        monkeypatch.setattr(module, "_BATCH", 8)
    monkeypatch.setattr(steadying, "_BATCHES_FOR_SPREAD", 1)
    monkeypatch.setattr(back_end, "_PRINTED_PAGES", 1)


@pytest.fixture(scope="module")
def hands(hands_folder, tmp_path_factory):
    return write_small_hands(hands_folder, tmp_path_factory.mktemp("small hands"))


@pytest.fixture
def muscima(hands, tmp_path):
    """Two pages by each of the writers 1, 2 and 12, who are in the folds 1, 2 and 0."""
    folder = tmp_path / "muscima"
    for writer, name in {1: "Anna", 2: "Bo", 12: "Cy"}.items():
        (images := folder / "ideal" / f"w-{writer:02}" / "image").mkdir(parents=True)
        for piece in (1, 2):
            shutil.copy(hands / "known" / name / f"{piece}.png", images / f"p{piece:03}.png")
        (folder / f"CVC-MUSCIMA_W-{writer:02}_N-01_D-ideal.xml").write_text(ONE_NOTE_HEAD)
    return folder


def test_each_fold_of_writers_is_measured_by_an_encoder_that_never_saw_it(staffroom, muscima, hands, tmp_path):
    files = [tmp_path / f"fold-{fold}.safetensors" for fold in range(3)]
    for name in ("Anna", "Bo"):
        shutil.copytree(hands / "known" / name, tmp_path / "archive" / name)
    data = ["--cvc-muscima", muscima, "--steps", 2]
    staffroom("train", "writers", *data, "--folders", tmp_path / "archive", "--hold-out", 0, "--out", files[0])
    held_out = Encoder(files[0])
    assert (held_out.trained_on, held_out.archive_hands) == ({1, 2}, {"Bo"})

    command = ["evaluate", "writers", *data, "--fold-models", tmp_path, "--json"]
    [figures] = staffroom(*command).results
    assert figures["queries"] == 6
    # Guessing among three writers would get a third.
    assert min(figures["top_1"], figures["hold_out_top_1"]) > 0.5
    assert Encoder(files[0]).name == held_out.name
    assert [Encoder(file).trained_on for file in files[1:]] == [{2, 12}, {1, 12}]

    shutil.copy(files[0], files[1])
    assert "trained on writers of fold 1" in staffroom(*command).errors[0]


def test_writers_are_measured_on_the_users_folders(staffroom, hands):
    [figures] = staffroom("evaluate", "writers", "--folders", hands / "known", "--json").results
    assert (figures["queries"], figures["top_1"]) == (6, 1)


def test_hattoris_experiment_runs_on_a_folder_in_the_layout_of_the_writer_download(staffroom, tmp_path):
    """All six writers have the same page, so whatever the network ranks, each place goes to exactly one of them."""
    stripes = np.indices((200, 200))[0] % 16 < 4
    for kind in ("PNG_GT_BW", "PNG_GT_NoStaff"):
        for writer in range(1, 7):
            (folder := tmp_path / "CVCMUSCIMA_WI" / kind / f"w-{writer:02}").mkdir(parents=True)
            for piece in (1, 2, 3):
                Image.fromarray(stripes).save(folder / f"p{piece:03}.png")
    hattori = ["--method", "hattori", "--steps", 2, "--out", tmp_path / "net.safetensors"]
    [figures] = staffroom("evaluate", "writers", *hattori, "--cvc-muscima", tmp_path, "--json").results
    assert (figures["training_pages"], figures["queries"]) == (12, 6)
    assert [figures[f"top_{most}"] for most in (1, 3, 5)] == pytest.approx([1 / 6, 3 / 6, 5 / 6])
    assert set(HattoriModel(tmp_path / "net.safetensors").curves) == {"training", "test"}
    assert (tmp_path / "net.html").exists()


def test_hattoris_network_trains_on_the_users_folders_and_every_patch_votes(staffroom, hands, tmp_path):
    for name in ("Anna", "Cy"):
        (tmp_path / "known" / name).mkdir(parents=True)
        shutil.copy(hands / "known" / name / "1.png", tmp_path / "known" / name)
    model = tmp_path / "net.safetensors"
    staffroom("train", "writers", "--method", "hattori", "--folders", tmp_path / "known", "--steps", 2, "--out", model)
    command = ["writers", "identify", hands / "doubt" / "Anna.png", "--method", "hattori", "--json"]
    [result] = staffroom(*command, "--model", model).results
    assert {rank["writer"] for rank in result["ranking"]} == {"Anna", "Cy"}
    assert sum(rank["votes"] for rank in result["ranking"]) == len(result["patches"]) > 20
    assert "has not been trained" in staffroom(*command).errors[0]
