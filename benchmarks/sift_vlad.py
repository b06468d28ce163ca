"""The classic peer for writers, on the same folds: RootSIFT along the contours, pooled by VLAD.

Usage: python benchmarks/sift_vlad.py CVC_MUSCIMA_DIR

It gets the data set's own pages without staves, which favours it. Each fold's codebook comes from its training writers.
"""

import sys
from pathlib import Path

import cv2
import numpy as np
from sklearn.cluster import MiniBatchKMeans
from sklearn.preprocessing import normalize

from staffroom.core.scores.datasets.muscima import find_muscima_pages
from staffroom.core.writers.archive import WRITER_FOLDS

CENTRES = 64
POINTS = 3000
KEYPOINT_SIZE = 4


def root_sift(muscima_page):
    ink = cv2.resize(muscima_page.labelled_pages()[-1].ink, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    contours = np.concatenate(cv2.findContours((ink > 127).astype(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)[0])
    points = [cv2.KeyPoint(x, y, KEYPOINT_SIZE, 0) for x, y in contours[:: 1 + len(contours) // POINTS, 0].tolist()]
    return np.sqrt(normalize(cv2.SIFT_create().compute(ink, points)[1], "l1"))


def vlad(descriptors, codebook):
    nearest = codebook.predict(descriptors)
    residuals = np.eye(CENTRES)[nearest].T @ (descriptors - codebook.cluster_centers_[nearest])
    return normalize((np.sign(residuals) * np.sqrt(np.abs(residuals))).reshape(1, -1))[0]


def main(folder):
    muscima_pages = find_muscima_pages(Path(folder))
    pages, writers, places = (
        [root_sift(muscima_page) for muscima_page in muscima_pages],
        np.array([muscima_page.writer for muscima_page in muscima_pages]),
        [],
    )
    for fold in range(WRITER_FOLDS):
        training = np.vstack(
            [page[::4] for page, writer in zip(pages, writers, strict=True) if writer % WRITER_FOLDS != fold]
        )
        codebook = MiniBatchKMeans(CENTRES, random_state=0).fit(training)
        vectors = np.array([vlad(page, codebook) for page in pages])
        vectors = normalize(vectors - vectors[writers % WRITER_FOLDS != fold].mean(0))
        for query in np.flatnonzero(writers % WRITER_FOLDS == fold):
            members = (writers == np.unique(writers)[:, None]) & (np.arange(len(writers)) != query)
            scores = normalize(members @ vectors) @ vectors[query]
            places.append((scores > scores[np.unique(writers) == writers[query]]).sum())
    print(len(places), "queries:", *(f"top-{most} {np.mean(np.array(places) < most):.1%}" for most in (1, 3, 5)))


if __name__ == "__main__":
    main(*sys.argv[1:])
