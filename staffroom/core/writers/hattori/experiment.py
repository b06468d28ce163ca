"""The paper's experiment: train on each writer's first pieces, and test on the last."""

from collections.abc import Sequence
from itertools import groupby

from staffroom.core.plotting.charts import loss_curves
from staffroom.core.runtime import processes
from staffroom.core.scores.datasets.muscima import MuscimaPage
from staffroom.core.training.loop import Run
from staffroom.core.writers.hattori.hattori_model import HattoriModel
from staffroom.core.writers.hattori.hattori_training import muscima_patches, train_hattori

_TEST_SHARE = 3 / 20
"""The paper tests on 3 of each writer's 20 pieces."""


def run_experiment(muscima_pages: Sequence[MuscimaPage], run: Run) -> dict[str, float]:
    """Train and test on the paper's split, and return the figures. The loss curves go beside the model, as HTML."""
    training, test = papers_split(muscima_pages)
    figures = train_hattori(map(muscima_patches, training), run, list(map(muscima_patches, test)))
    if processes.rank() == 0:
        loss_curves(HattoriModel(run.out).curves).update_layout(height=450).write_html(run.out.with_suffix(".html"))
    return {"training_pages": len(training), **figures}


def papers_split(muscima_pages: Sequence[MuscimaPage]) -> tuple[list[MuscimaPage], list[MuscimaPage]]:
    """The pages to train on and to test on, which must come sorted by writer.

    Each writer's first 17 pieces train and the last 3 test. With fewer pieces the same share tests, but at least one,
    unless it is the writer's only piece.
    """
    training, test = [], []
    for _, group in groupby(muscima_pages, lambda muscima_page: muscima_page.writer):
        own = list(group)
        kept = max(1, len(own) - max(1, round(_TEST_SHARE * len(own))))
        training += own[:kept]
        test += own[kept:]
    return training, test
