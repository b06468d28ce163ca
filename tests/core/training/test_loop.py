import json
import subprocess
import sys
from dataclasses import replace

import pytest
import safetensors.torch
import torch

from staffroom import StaffroomError
from staffroom.core.runtime import processes
from staffroom.core.runtime.layers import ConvBlock
from staffroom.core.runtime.model_files import ModelKind, load_model
from staffroom.core.training import checkpoints, loop
from staffroom.core.training.digests import digest
from staffroom.core.training.loop import Run, train
from staffroom.core.training.muon import orthogonalised


def trained(run, stop_at=None, **settings):
    torch.manual_seed(run.seed)
    network = torch.nn.Sequential(ConvBlock(2, 16), ConvBlock(16, 16), torch.nn.Conv2d(16, 2, 3, padding=1))

    def loss_at(step):
        if stop_at and step.progress >= stop_at:
            raise KeyboardInterrupt
        inputs = (torch.randn(4, 2, 6, 6) * step.random.uniform(0.9, 1.1)).to(step.device)
        return (network(inputs) - inputs).square().mean()

    history = train(network, loss_at, run, **{"learning_rate": 0.03} | settings)
    return torch.cat([tensor.flatten().float() for tensor in network.state_dict().values()]), history


def test_training_lowers_the_loss_and_the_seed_decides_the_weights(tmp_path):
    (first, history), (again, _), (other, _) = (
        trained(Run(tmp_path / name, 40, seed=seed, device="cpu")) for name, seed in [("a", 0), ("b", 0), ("c", 1)]
    )
    assert history.losses[-1] < history.losses[0] / 2
    assert torch.equal(first, again)
    assert not torch.equal(first, other)


@pytest.mark.parametrize("muon", [False, True])
def test_an_interrupted_run_resumes_to_the_weights_of_an_unbroken_one(tmp_path, monkeypatch, muon):
    monkeypatch.setattr(loop, "CHECKPOINT_SECONDS", 0)
    run = Run(tmp_path / "a", 10, device="cpu")
    with pytest.raises(KeyboardInterrupt):
        trained(run, stop_at=0.5, muon=muon)
    assert len(load_model(run.checkpoint, checkpoints.KIND).settings["history"]["losses"]) == 5
    assert torch.equal(trained(run, muon=muon)[0], trained(Run(tmp_path / "b", 10, device="cpu"), muon=muon)[0])


def test_the_checkpoint_of_another_run_is_neither_used_nor_lost(tmp_path):
    run = Run(tmp_path / "a", 2).given(pages=[torch.zeros(3)])
    trained(run)
    before = run.checkpoint.read_bytes()
    for other, settings, difference in [
        (replace(run, steps=3), {}, "steps"),
        (replace(run, seed=1), {}, "seed"),
        (run.given(pages=[torch.ones(3)]), {}, "pages"),
        (run.given(starting_model="x"), {}, "starting model"),
        (run, {"learning_rate": 0.01}, "learning rate"),
        (run, {"anneal": False}, "learning rate"),
        (run, {"weight_decay": 0}, "optimiser"),
        (run, {"muon": True}, "optimiser"),
        (run, {"bfloat16": False}, "precision"),
    ]:
        with pytest.raises(StaffroomError, match=rf"other settings .*: {difference}\)"):
            trained(other, **settings)
    assert run.checkpoint.read_bytes() == before


def test_a_checkpoint_that_does_not_name_its_data_is_not_resumed(tmp_path):
    run = Run(tmp_path / "a", 2)
    header = {"format": 1, "kind": "checkpoint", "settings": {"recipe": {"steps": 2, "minutes": None, "seed": 0}}}
    safetensors.torch.save_file({}, run.checkpoint, {"staffroom": json.dumps(header)})
    with pytest.raises(StaffroomError, match="earlier release"):
        trained(run)


def test_a_file_counts_by_its_content_wherever_it_lies(tmp_path):
    for name, content in {"first": "x", "moved": "x", "changed": "y"}.items():
        (tmp_path / name).write_text(content)
    assert digest(tmp_path / "first") == digest(tmp_path / "moved") != digest(tmp_path / "changed")


def test_a_time_budget_ends_a_run_early(tmp_path):
    assert 0 < trained(Run(tmp_path / "a", 10**9, minutes=0.002))[1].steps < 10**9


def test_a_missing_device_is_named(tmp_path):
    with pytest.raises(StaffroomError, match="no device 'abacus'"):
        Run(tmp_path / "a", 1, device="abacus").begin()


def test_making_a_run_joins_no_other_process(tmp_path, monkeypatch):
    joined = []
    monkeypatch.setattr(processes, "join", joined.append)
    run = Run(tmp_path / "a", 1, device="cpu").given(pages=[]).part("first")
    assert not joined
    run.begin()
    assert joined == [torch.device("cpu")]


def gradients_of_one_step(run, factor):
    """Of a loss that is `factor` times a weight. The network's bias takes no part."""
    network = torch.nn.Linear(1, 1)
    train(network, lambda _: factor * network.weight.sum(), run, learning_rate=0.1)
    return network.weight.grad.item(), network.bias.grad


def test_muon_evens_out_the_singular_values():
    torch.manual_seed(0)
    values = torch.linalg.svdvals(orthogonalised(torch.randn(40, 16) * torch.logspace(0, 1.5, 16)).float())
    assert 0.6 < values.min() < values.max() < 1.25


IN_EACH_PROCESS = """
import os, pathlib, sys, torch
from staffroom.core.training.loop import Run
from staffroom.core.runtime.model_files import ModelKind, save_model
from tests.core.training.test_loop import gradients_of_one_step, trained

folder = pathlib.Path(sys.argv[1])
weights, history = trained(run := Run(folder / "model", 10**6, minutes=0.02, device="cpu"), muon=True)
save_model(run.out, ModelKind("test", "any"), {"weights": weights}, {"rank": os.environ["RANK"]})
run.finish()
gradients = gradients_of_one_step(Run(folder / "line", 1, device="cpu"), 1 + int(os.environ["RANK"]))
torch.save((weights, history.losses, gradients), folder / os.environ["RANK"])
"""


def test_two_processes_end_together_with_the_same_weights_from_different_batches(tmp_path, pytestconfig):
    launcher = [sys.executable, "-m", "torch.distributed.run", "--standalone", "--local-addr", "127.0.0.1"]
    program = ["--nproc-per-node", "2", "--no-python", sys.executable, "-c", IN_EACH_PROCESS, tmp_path]
    subprocess.run([*launcher, *program], check=True, cwd=pytestconfig.rootpath, timeout=180)
    (first, losses, gradients), (second, same_losses, same_gradients) = (torch.load(tmp_path / rank) for rank in "01")
    assert gradients == same_gradients == (1.5, None)
    assert torch.equal(first, second)
    assert losses == same_losses
    assert losses[-1] < losses[0]
    assert losses[0] != trained(Run(tmp_path / "alone", 1, device="cpu"), muon=True)[1].losses[0]
    assert load_model(tmp_path / "model", ModelKind("test", "any")).settings == {"rank": "0"}
