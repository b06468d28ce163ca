"""Loading what the pages need while the user reads the home page."""

import gc
import time
from contextlib import suppress
from importlib import import_module

from staffroom.core.errors import StaffroomError
from staffroom.core.runtime.caching import once
from staffroom.dashboard.server.access import serving

_BROWSER_SECONDS = 0.3
"""The server listens by then, and the browser is busy with its scripts."""
_HOME_SECONDS = 2.5
"""Importing torch any sooner would hold up the first page."""
_USUAL_THRESHOLD = 700


@once
def import_core() -> None:
    """A job's page waits for this. Plotly would trip over a pandas that another thread is still importing."""
    for module in ("staffroom.core.workspace.workspace", "pandas"):
        import_module(module)


def warm_up() -> None:
    time.sleep(_BROWSER_SECONDS)
    for module in ("numpy", "PIL.Image"):
        import_module(module)
    time.sleep(_HOME_SECONDS)
    import_core()
    from staffroom.core.accidentals.finder.finder import shipped_finder
    from staffroom.core.notes.models.baselines import shipped_baselines
    from staffroom.core.notes.models.model import shipped_recogniser
    from staffroom.core.runtime.devices import describe_device
    from staffroom.core.scores.analysis.notation_detector import shipped_notation_detector
    from staffroom.core.writers.encoder.model import shipped_encoder

    for module in ("staffroom.core.notes.lessons.lesson", "sklearn.manifold"):
        import_module(module)
    try:
        serving.device = describe_device()
    except StaffroomError as error:
        serving.device = f"nothing. {error}"
    try:
        # The page that needs a damaged model says so.
        with suppress(StaffroomError):
            for load in (shipped_notation_detector, shipped_finder, shipped_encoder, shipped_baselines):
                load()
            _ = shipped_recogniser().scribbles
    finally:
        # From here on the collector passes over all this, so it can afford to run as often as usual.
        gc.freeze()
        gc.set_threshold(_USUAL_THRESHOLD)
