"""CVC-MUSCIMA's figures for fold models that share one network, which has seen all of its writers.

Usage: python benchmarks/seen_writers.py FOLD_MODELS_DIR CVC_MUSCIMA_DIR [OTHER_SCANS_DIR]

Only the whitening and calibration leave each fold out, so these figures flatter. `evaluate writers` refuses them.
"""

import sys
from pathlib import Path

from staffroom import Encoder
from staffroom.core.scores.datasets.muscima import find_muscima_pages
from staffroom.core.writers.archive import WRITER_FOLDS
from staffroom.core.writers.evaluation.identification import evaluate_folds


def main(fold_models, cvc_muscima, scans=None):
    encoders = [Encoder(Path(fold_models, f"fold-{fold}.safetensors")) for fold in range(WRITER_FOLDS)]
    for encoder in encoders:
        encoder.trained_on = frozenset()
    for name, value in evaluate_folds(encoders, find_muscima_pages(Path(cvc_muscima)), scans and Path(scans)).items():
        print(f"{name}: {value:.3f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
