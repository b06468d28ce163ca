"""How much F1 the finder loses when MUSCIMA++'s pages are scanned badly.

Usage: python benchmarks/robustness.py MUSCIMA_DIR CVC_MUSCIMA_DIR [test|validation]
"""

import sys
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from staffroom import Page, detect_accidentals
from staffroom.core.accidentals.evaluation import compare
from staffroom.core.scores.material.muscima import find_labelled_sheets
from staffroom.core.scores.symbols import Box

SAME = np.eye(2, 3)


def scaled(factor):
    how = cv2.INTER_AREA if factor < 1 else cv2.INTER_CUBIC
    return lambda grey: (cv2.resize(grey, None, fx=factor, fy=factor, interpolation=how), factor * SAME)


def skewed(degrees):
    def skew(grey):
        matrix = cv2.getRotationMatrix2D((grey.shape[1] / 2, grey.shape[0] / 2), degrees, 1)
        matrix[:, 2] += 150
        return cv2.warpAffine(grey, matrix, np.add(grey.shape[::-1], 300).tolist(), borderValue=255), matrix

    return skew


def photographed(grey):
    light = np.linspace(0.45, 1, grey.shape[1]) * np.linspace(1, 0.8, grey.shape[0])[:, None]
    lit = (cv2.GaussianBlur(grey, (0, 0), 1.2) * 0.7 + 50) * light + np.random.default_rng(0).normal(0, 4, grey.shape)
    jpeg = cv2.imencode(".jpg", lit.clip(0, 255).astype(np.uint8), [cv2.IMWRITE_JPEG_QUALITY, 60])[1]
    return cv2.imdecode(jpeg, cv2.IMREAD_GRAYSCALE), SAME


SCANS = {
    "clean, 300 dpi": lambda grey: (grey, SAME),
    "150 dpi": scaled(0.5),
    "600 dpi": scaled(2),
    "skewed by 2 degrees": skewed(2),
    "skewed by -5 degrees": skewed(-5),
    "uneven light, blur, noise, JPEG": photographed,
    "dark border": lambda grey: (np.pad(grey, 400, constant_values=10), np.array([[1, 0, 400], [0, 1, 400]])),
}


def moved(symbol, matrix):
    """The box around the moved box."""
    width, height = np.abs(matrix[:, :2]) @ symbol.box[2:]
    x, y = matrix @ [*symbol.box.centre, 1]
    return replace(symbol, box=Box(x - width / 2, y - height / 2, width, height))


def main(muscima, cvc_muscima, split="test"):
    pages = [sheet.labelled_pages()[0] for sheet in find_labelled_sheets(Path(muscima), Path(cvc_muscima), split)]
    for name, scan in SCANS.items():
        pairs = []
        for page in pages:
            grey, matrix = scan(255 - page.ink)
            pairs.append((detect_accidentals(Page(grey)).symbols, [moved(symbol, matrix) for symbol in page.symbols]))
        print(f"{name:32}", *(f"{measure} {value:.3f}" for measure, value in compare(pairs).items()), sep="  ")


if __name__ == "__main__":
    main(*sys.argv[1:])
