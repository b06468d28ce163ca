"""Laying things out on a flat map, so that similar ones lie together."""

import numpy as np
from numpy.typing import NDArray

_LEAST_FOR_TSNE = 16
_MOST_FOR_TSNE = 400
"""t-SNE needs some neighbours, and is slow with many points. Both limits are judgements."""


def places(distances: NDArray[np.floating]) -> NDArray[np.float64]:
    """`(n, 2)` points on a map, from the `(n, n)` cosine distances between things."""
    from sklearn.manifold import TSNE
    from sklearn.utils.extmath import randomized_svd

    if (count := len(distances)) > _MOST_FOR_TSNE:
        # The others go among their nearest neighbours on a map of a sample.
        sample = np.linspace(0, count - 1, _MOST_FOR_TSNE).astype(int)
        nearest = np.argsort(distances[:, sample], axis=1)[:, :3]
        neighbours = places(distances[np.ix_(sample, sample)])[nearest]
        return np.asarray(np.average(neighbours, 1, (6, 2, 1)))
    centred = distances - distances.mean(0) - distances.mean(1)[:, None] + distances.mean()
    directions, squares, _ = randomized_svd(centred, 2, random_state=0)
    scaled = np.pad(directions * np.sqrt(squares), ((0, 0), (0, 1)))[:, :2]
    if count < _LEAST_FOR_TSNE:
        return np.asarray(scaled, np.float64)
    # The usual least learning rate throws the points of a small map about.
    tsne = TSNE(
        metric="precomputed",
        init=1e-4 * scaled,
        perplexity=min(15, count / 5),
        learning_rate=max(2, count / 48),
        max_iter=400,
        random_state=0,
    )
    return np.asarray(tsne.fit_transform(distances.clip(0)), np.float64)


def apart(points: NDArray[np.float64], columns: int, rows: int) -> NDArray[np.float64]:
    """Give each of the `(n, 2)` points its own cell of a grid over the unit square, so that their labels fit."""
    from scipy.optimize import linear_sum_assignment

    scaled = (points - points.min(0)) / np.ptp(points, axis=0).clip(1e-9)
    cells = np.stack(np.meshgrid(np.linspace(0, 1, columns), np.linspace(0, 1, rows)), -1).reshape(-1, 2)
    _, taken = linear_sum_assignment(np.square(scaled[:, None] - cells).sum(2))
    return np.asarray(cells[taken], np.float64)
