import hashlib
import json
from dataclasses import replace

import pytest
import safetensors.torch
import torch

from staffroom import UnusableFileError
from staffroom.core.runtime import model_files
from staffroom.core.runtime.model_files import ModelKind, load_model, save_model

KIND = ModelKind("dots", "linear", {"pixels_per_space": 12}, classes=("dot", "none"))
TENSORS = {"weight": torch.ones(3)}


@pytest.fixture
def path(tmp_path):
    save_model(tmp_path / "model", KIND, TENSORS, {"pages": {10: "ten", 9: "nine"}})
    return tmp_path / "model"


def test_a_file_states_its_classes_architecture_and_scale(path):
    with safetensors.safe_open(path, "pt") as file:
        header = json.loads(file.metadata()["staffroom"])
    assert header.pop("name") == f"dots-{header.pop('checksum')[:8]}" == load_model(path, KIND).name
    assert header == {
        "format": 2,
        "kind": "dots",
        "architecture": "linear",
        "scale": {"pixels_per_space": 12},
        "classes": ["dot", "none"],
        "settings": {"pages": {"9": "nine", "10": "ten"}},
    }


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"name": "writers"}, "kind 'dots', not 'writers'"),
        ({"architecture": "u-net"}, "architecture is 'linear', and this release runs 'u-net'"),
        ({"scale": {"pixels_per_space": 16}}, "scale is pixels per space 12, .* at pixels per space 16"),
        ({"classes": ("none", "dot")}, "its classes are not"),
    ],
)
def test_a_file_that_this_release_cannot_run_is_refused(path, change, message):
    with pytest.raises(UnusableFileError, match=message):
        load_model(path, replace(KIND, **change))


def test_weights_of_another_shape_are_refused(path):
    with pytest.raises(UnusableFileError, match="do not fit"):
        load_model(path, KIND).fill(torch.nn.Linear(2, 2))


def test_a_newer_format_is_refused(path, monkeypatch):
    monkeypatch.setattr(model_files, "FORMAT_VERSION", 1)
    with pytest.raises(UnusableFileError, match="newer release"):
        load_model(path, KIND)


@pytest.mark.parametrize(
    "damage",
    [
        lambda content: content[:-4],
        lambda content: content[:-4] + bytes(4),
        lambda content: content.replace(b"nine", b"none"),
        lambda content: content.replace(b"dots-", b"../x-"),
        lambda _: safetensors.torch.save(TENSORS),
        lambda _: safetensors.torch.save(TENSORS, {"staffroom": "[]"}),
        lambda _: safetensors.torch.save(TENSORS, {"staffroom": '{"format": 0}'}),
        lambda _: safetensors.torch.save(TENSORS, {"staffroom": '{"format": 1, "kind": "writers", "settings": {}}'}),
    ],
    ids=["cut", "zeroed", "setting changed", "path as name", "no header", "list", "format 0", "settings missing"],
)
def test_a_damaged_file_is_refused(path, damage):
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(UnusableFileError, match="damaged"):
        load_model(path, KIND)


def test_a_name_follows_from_the_weights_and_settings_unless_one_is_kept(path):
    def name_of(tensors, settings, **options):
        save_model(path, KIND, tensors, settings, **options)
        return load_model(path, KIND).name

    assert name_of(TENSORS, {}) == name_of(TENSORS, {})
    assert len({name_of(TENSORS, {}), name_of(TENSORS, {"a": 1}), name_of({"weight": torch.zeros(3)}, {})}) == 3
    assert name_of(TENSORS, {}, name="dots-0123abcd") == "dots-0123abcd"


def test_a_file_of_format_1_keeps_the_name_that_its_hash_gave_it(path):
    header = json.dumps({"format": 1, "kind": "dots", "settings": {}})
    path.write_bytes(content := safetensors.torch.save(TENSORS, {"staffroom": header}))
    assert load_model(path, ModelKind("dots", "any")).name == f"dots-{hashlib.sha256(content).hexdigest()[:8]}"
