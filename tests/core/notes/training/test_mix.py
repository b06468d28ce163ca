import numpy as np
import pytest

from staffroom import StaffroomError
from staffroom.core.notes.datasets.signs import SIGN_NAMES
from staffroom.core.notes.training import mix
from staffroom.sample_data.symbols import on_canvas
from tests.helpers import stroke_text

GENERATED = [*SIGN_NAMES, "scribble"]


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """Two class folders, which also pass for HOMUS with a training writer and a test writer."""
    monkeypatch.setattr(mix, "GENERATED_HANDS", 3)
    monkeypatch.setattr(mix, "GENERATED_LINE_HANDS", 1)
    for name in ("sharp", "flat"):
        (tmp_path / name).mkdir()
        for writer in (1, 71):
            (tmp_path / name / f"{writer}-1.txt").write_text(
                stroke_text(name, on_canvas(name, np.random.default_rng(0)))
            )
    return tmp_path


def test_only_the_training_writers_of_homus_are_read(folder):
    loaded = mix.load_mix(homus=folder)
    assert [each.writers.tolist() for each in loaded.sets] == [[1, 1]]
    assert [symbol.name for symbol in loaded.written] == ["flat", "sharp"]


@pytest.mark.parametrize(("source", "weight", "written"), [("classes", 0.8, []), ("homus", 0.4, GENERATED)])
def test_generated_symbols_count_less_beside_homus_and_only_then_teach_reading(folder, source, weight, written):
    loaded = mix.load_mix(**{source: folder}, generated=True)
    real, generated = loaded.sets
    assert (real.weight, generated.weight) == (1, weight)
    assert {name: len(members) for name, members in generated.members.items()} == dict.fromkeys(GENERATED, 3)
    assert [symbol.name for symbol in loaded.written if not symbol.file] == written


def test_photographs_cannot_be_mixed_with_drawings(folder):
    with pytest.raises(StaffroomError, match="cannot be mixed"):
        mix.load_mix(classes=folder, photos=True, generated=True)
