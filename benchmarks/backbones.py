"""The DGPMN's CNNs after equal minutes of training: 20-way 1-shot, in one view, on background classes kept back.

Usage: python benchmarks/backbones.py OMNIGLOT_DIR [MINUTES]
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import torch

from staffroom.core.notes.datasets import drawing_sets as datasets
from staffroom.core.notes.evaluation.contest import with_interval
from staffroom.core.notes.models.backbones import BACKBONES, TURNS, unit_length
from staffroom.core.notes.training.dgpmn_training import split_for_calibration
from staffroom.core.notes.training.pretraining import train_backbone
from staffroom.core.training.loop import Run


def main(omniglot, minutes=1):
    sets, kept_back = split_for_calibration([datasets.load_omniglot(Path(omniglot), "background")])
    for name, kind in BACKBONES.items():
        torch.manual_seed(0)
        backbone, random = kind(), np.random.default_rng(0)
        with tempfile.TemporaryDirectory() as folder:
            train_backbone(backbone, sets, TURNS, Run(Path(folder, name), 10**6, float(minutes)))
        features = unit_length(backbone.describe(kept_back.inks))
        episodes = (kept_back.episode(random, 20, 1) for _ in range(1000))
        answers = [(features[asked] @ features[shown[:, 0]].T).argmax(1) for shown, asked in episodes]
        accuracy, interval = with_interval([float((each == torch.arange(20)).float().mean()) for each in answers])
        print(f"{name}: {accuracy:.1%} ± {100 * interval:.1f}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
