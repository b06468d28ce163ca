"""A GPU gives the processor's results, but for rounding."""

import numpy as np
import pytest
import torch

from staffroom import Encoder, Finder, Lesson, Page, Recogniser, read_drawing, read_page
from staffroom.core.accidentals.finder.network import FinderNetwork
from staffroom.core.accidentals.training.finder_training import SHARES, fit_finder, training_batch
from staffroom.core.notes.datasets.drawing_sets import drawing_set, generated_symbols
from staffroom.core.notes.models.dgpmn import Design
from staffroom.core.notes.training.dgpmn_training import Recipe, train_dgpmn
from staffroom.core.runtime.layers import channels_last, image_batch
from staffroom.core.training.loop import Run
from staffroom.core.writers.encoder.network import EncoderNetwork

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")

DEVICES = ("cpu", "cuda")


def test_the_finder_finds_the_same_symbols(pixels):
    on_cpu, on_gpu = (Finder(device=device).detect(Page(pixels)) for device in DEVICES)
    assert on_gpu.counts() == on_cpu.counts()


def test_the_same_seed_gives_the_same_training_crops(engraved):
    corpus = {"engraved": [engraved], "without_staves": [engraved]}
    on_cpu, on_gpu = (
        training_batch(corpus, SHARES, np.random.default_rng(0), torch.device(each))[1] for each in DEVICES
    )
    assert (on_gpu.cpu() - on_cpu).abs().mean() < 1e-3


def test_the_finder_starts_to_learn_as_on_the_processor(engraved, tmp_path):
    losses = {}
    for device in DEVICES:
        torch.manual_seed(0)
        run = Run(tmp_path / device, 5, device=device, watch=lambda run, seen: losses.update({run.device: seen.losses}))
        fit_finder(FinderNetwork(), {"engraved": [engraved]}, run)
    assert losses["cuda"] == pytest.approx(losses["cpu"], rel=0.1)


def test_the_encoder_sees_the_same_hand(hands_folder):
    page = read_page(hands_folder / "doubt" / "Bo.png")
    on_cpu, on_gpu = (Encoder(device=device).describe(page) for device in DEVICES)
    assert on_cpu.probe @ on_gpu.descriptor > 0.98


def test_the_encoder_gets_the_same_gradients(pixels):
    gradients = []
    for device in map(torch.device, DEVICES):
        torch.manual_seed(0)
        channels_last(network := EncoderNetwork(smooth=True), device)
        network(image_batch(np.float32(pixels[None, :256, :256]) / 255, device)).square().mean().backward()
        gradients.append(next(network.parameters()).grad.flatten().cpu())
    assert torch.cosine_similarity(*gradients, dim=0) > 0.99


def test_the_dgpmn_gives_the_same_answer(drawings_folder):
    query = read_drawing(drawings_folder / "queries" / "flat.png")
    lessons = (Lesson.from_folder(drawings_folder / "support", Recogniser(device=device)) for device in DEVICES)
    on_cpu, on_gpu = (dict(lesson.classify(query).ranking) for lesson in lessons)
    assert on_gpu == pytest.approx(on_cpu, abs=0.02)


@pytest.mark.parametrize("end_to_end", [False, True])
def test_a_model_trained_on_the_gpu_works_on_the_processor(tmp_path, drawings_folder, end_to_end):
    run = Run(tmp_path / "model", 200, device="cuda")
    train_dgpmn([drawing_set(generated_symbols(20))], Recipe(Design(), end_to_end), run)
    lesson = Lesson.from_folder(drawings_folder / "support", Recogniser(run.out, "cpu"))
    assert lesson.classify(read_drawing(drawings_folder / "queries" / "sharp.png")).ranking[0][0] == "sharp"
