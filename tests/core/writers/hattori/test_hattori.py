from pathlib import Path

import numpy as np
import pytest
import torch

from staffroom.core.scores.analysis.staff_removal import shipped_remover
from staffroom.core.scores.datasets.muscima import MuscimaPage
from staffroom.core.training.loop import Run
from staffroom.core.writers.hattori import hattori_training
from staffroom.core.writers.hattori.experiment import papers_split
from staffroom.core.writers.hattori.network import ResponseNorm, majority
from staffroom.core.writers.hattori.windows import cut_patches
from staffroom.sample_data.engraved import engraved_page


def test_windows_of_200_at_stride_100_are_kept_above_5_per_cent_ink_and_halved():
    ink = np.zeros((200, 500), np.uint8)
    ink[:21, :100] = ink[:20, 400:] = 255
    patches, centres = cut_patches(ink)
    assert (patches.shape, centres.tolist()) == ((1, 100, 100), [[100, 100]])
    assert patches.mean() / 255 == pytest.approx(0.0525, abs=1e-3)


def test_the_normalisation_is_the_local_response_norm():
    values = 30 * torch.rand(2, 9, 4, 4)
    assert torch.allclose(ResponseNorm(9)(values), torch.nn.LocalResponseNorm(5)(values), rtol=1e-4)


def test_the_most_votes_win_however_sure_the_others_are():
    assert majority(torch.tensor([[0.0, 0.1, 0.0], [0.0, 0.1, 0.0], [0.0, 0.0, 99.0]])) == ([1, 1, 2], [1, 2, 0])


@pytest.mark.parametrize(("pieces", "tested"), [(20, [18, 19, 20]), (3, [3]), (1, [])])
def test_the_papers_split_tests_on_each_writers_last_pieces(pieces, tested):
    training, test = papers_split(
        [MuscimaPage(writer, piece + 1, Path()) for writer in (1, 2) for piece in range(pieces)]
    )
    assert ([muscima_page.piece for muscima_page in test], len(training)) == (tested * 2, 2 * (pieces - len(tested)))


def test_training_tells_two_writers_apart(tmp_path, monkeypatch):
    monkeypatch.setattr(hattori_training, "_BATCH", 8)
    level = np.where(np.indices((1, 100, 100))[1] % 8 < 2, 255, 0).astype(np.uint8)
    pages = [("level", level), ("upright", level.swapaxes(1, 2))]
    assert hattori_training.train_hattori(pages, Run(tmp_path / "net.safetensors", 12), test=pages)["top_1"] == 1


def test_staves_go_and_symbols_stay():
    whole, symbols = (engraved_page(0, 4, zoom=1.6, staves=staves).ink > 127 for staves in (True, False))
    left = shipped_remover().remove(whole.astype(np.uint8) * 255) > 127
    assert left[whole & ~symbols].mean() < 0.1
    assert left[symbols].mean() > 0.95
