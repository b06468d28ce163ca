"""Staffroom against its peers, in one run on the same cores."""

import os
import subprocess
import time
from collections import defaultdict
from itertools import islice

import cv2
import numpy as np
import torch
from torch import nn
from torch.utils.data import DataLoader

import staffroom
from benchmarks.speed.meter import report
from staffroom.core.accidentals.finder.network import FinderNetwork, Maps
from staffroom.core.accidentals.training import finder_training
from staffroom.core.accidentals.training.targets import FinderTargets, finder_loss
from staffroom.core.notes.datasets.drawing_sets import drawing_set, generated_symbols
from staffroom.core.notes.models.backbones import TURNS, ResidualBackbone, turned
from staffroom.core.notes.training import pretraining
from staffroom.core.runtime.layers import CosineClassifier
from staffroom.core.scores.analysis import staff_removal
from staffroom.core.scores.analysis.staves.ruling import find_ruling
from staffroom.core.scores.ink import dark_on_light
from staffroom.core.scores.view import View
from staffroom.core.training.loop import Run
from staffroom.core.writers.hattori.network import HattoriNetwork, majority
from staffroom.core.writers.hattori.windows import cut_patches
from staffroom.sample_data.engraved import engraved_page

REPEATS = 7
YOLO = """
import statistics, sys, time, cv2, torch
from ultralytics import YOLO
torch.set_num_threads(threads := int(sys.argv[2]))
model, picture, seconds = YOLO("yolo11n.yaml"), cv2.imread(sys.argv[1]), []
for _ in range(9):
    started = time.perf_counter()
    model.predict(picture, imgsz=[side + -side % 32 for side in picture.shape[:2]], verbose=False, device="cpu")
    seconds.append(time.perf_counter() - started)
    torch.set_num_threads(threads)
print(statistics.median(seconds[2:]))
"""


def measure(options, folder):
    gallery = staffroom.Gallery()
    gallery.enrol("Known", staffroom.Page(255 - engraved_page(0, 8).ink))
    for score in options.scores:
        print(score.name)
        if options.yolo:
            _against_yolo(score, options.yolo, folder)
        _against_hattori(score, gallery, folder)
    print("Training")
    _finder_training(folder)
    _dgpmn_training(folder)


def _ratio(theirs, ours):
    print(f"  {'Staffroom is faster by':60}{theirs / ours:9.2f} times")


def _against_yolo(score, python, folder):
    def scaled():
        grey = dark_on_light(staffroom.read_page(score).pixels)
        ruling = find_ruling(grey)
        return View.of(grey, ruling.staff_space, ruling.rotation).ink

    ours = report("file to linked boxes", lambda: staffroom.detect_accidentals(staffroom.read_page(score)), REPEATS)
    reading = report("reading and scaling alone", scaled, REPEATS)
    cv2.imwrite(str(folder / "view.png"), 255 - scaled())
    environment = {**os.environ, "YOLO_OFFLINE": "true", "YOLO_CONFIG_DIR": str(folder)}
    line = [python, "-c", YOLO, folder / "view.png", str(torch.get_num_threads())]
    yolo = float(subprocess.check_output(line, env=environment, cwd=folder).split()[-1])
    print(f"  {'YOLO11n on that':60}{yolo:9.3f} s")
    _ratio(reading + yolo, ours)


def _against_hattori(score, gallery, folder):
    """The peer gets the page at its own resolution, already binary and rid of its staves."""
    page = staffroom.read_page(score)
    view = page.view(staff_removal.REMOVAL_SPACE)
    cv2.imwrite(file := str(folder / "without staves.png"), staff_removal.shipped_remover().remove(view.ink))
    network = HattoriNetwork(50).eval()
    for stage in list(network)[:3]:
        stage[3] = nn.LocalResponseNorm(5)

    @torch.inference_mode()
    def plain():
        patches, _ = cut_patches(cv2.imread(file, cv2.IMREAD_GRAYSCALE))
        return majority(network(torch.from_numpy(patches)[:, None] / 255))

    ours = report("file to ranking", lambda: gallery.identify(staffroom.read_page(score)), REPEATS)
    _ratio(report("Hattori's recipe in plain float32", plain, 3), ours)


class _Samples(torch.utils.data.Dataset):
    def __init__(self, make, count):
        self.make, self.count = make, count

    def __len__(self):
        return 10**6

    def __getitem__(self, index):
        return self.make(np.random.default_rng(index), self.count)


def _rates(name, batch, steps, ours, network, make, loss_of):
    """`make` gives some samples, as tensors. The loops take turns, and the first steps of each turn are left out."""
    seconds, optimiser = defaultdict(list), torch.optim.AdamW(network.parameters())
    loaders = {
        "a plain loop": DataLoader(
            _Samples(make, 1), batch, collate_fn=lambda samples: list(map(torch.cat, zip(*samples, strict=True)))
        ),
        "a plain loop that gets Staffroom's batches": DataLoader(_Samples(make, batch), None),
    }

    def note(loop):
        seconds[loop][-1].append(time.perf_counter())

    for _ in range(3):
        seconds["Staffroom"].append([])
        ours(run := Run(name, steps, watch=lambda *_: note("Staffroom")))
        run.finish()
        for loop, loader in loaders.items():
            seconds[loop].append([])
            for pixels, *targets in islice(loader, steps):
                optimiser.zero_grad()
                loss_of(pixels.clone(memory_format=torch.contiguous_format), *targets).backward()
                optimiser.step()
                note(loop)
    rates = {loop: batch / np.median(np.diff(np.array(turns)[:, 3:])) for loop, turns in seconds.items()}
    print(f"  {name.name}: {(own := rates.pop('Staffroom')):.0f} samples a second")
    for loop, rate in rates.items():
        print(f"  {f'times as fast as {loop}':60}{own / rate:9.2f}")


def _finder_training(folder):
    corpus, network = {"engraved": [engraved_page(seed) for seed in range(4)]}, FinderNetwork()

    def make(random, count):
        _, inks, targets = finder_training.training_batch(corpus, {"engraved": 1}, random, torch.device("cpu"), count)
        return inks, *targets

    _rates(
        folder / "finder",
        finder_training.CROPS_PER_STEP,
        25,
        lambda run: finder_training.fit_finder(FinderNetwork(), corpus, run),
        network,
        make,
        lambda inks, *targets: finder_loss(Maps.split(network(inks)), FinderTargets(*targets)),
    )


def _dgpmn_training(folder):
    drawings, backbone = drawing_set(generated_symbols(20)), ResidualBackbone()
    members = list(drawings.members.values())
    classifier = CosineClassifier(backbone.features, TURNS * len(members), scale=24, margin=0.15)

    def make(random, count):
        numbers, turn = random.integers(len(members), size=count), int(random.integers(TURNS))
        pixels = backbone.prepare(drawings.inks[[random.choice(members[number]) for number in numbers]], 1)
        return turned(pixels, turn), torch.from_numpy(TURNS * numbers + turn)

    _rates(
        folder / "DGPMN",
        256,
        10,
        lambda run: pretraining.train_backbone(ResidualBackbone(), [drawings], TURNS, run),
        nn.ModuleList([backbone, classifier]),
        make,
        lambda pixels, classes: classifier(backbone(pixels), classes),
    )
