"""Loading what the pages need while the user reads the home page."""

import gc
import threading
import time
from contextlib import suppress
from importlib import import_module

from staffroom.core.errors import StaffroomError
from staffroom.core.runtime.caching import once

_BROWSER_SECONDS = 0.3
"""The wait before the first imports. A judgement: by then the server listens, and the browser loads its scripts."""
_HOME_SECONDS = 2.5
"""The further wait before torch is imported. A judgement: any sooner would hold up the first page."""
_USUAL_THRESHOLD = 700
"""New objects after which Python looks for garbage. The command line raises this while torch loads."""

_core_is_imported = threading.Event()


@once
def import_core() -> None:
    """Import the workspace, torch and pandas, or wait for the thread that is doing so.

    Each job's page calls this first, because Plotly fails on a pandas that another thread has only half imported.
    """
    for module in ("staffroom.core.workspace.workspace", "pandas"):
        import_module(module)
    _core_is_imported.set()


def device_in_words() -> str | None:
    """Where the models run, or None while torch is still loading. It never waits for that."""
    if not _core_is_imported.is_set():
        return None
    from staffroom.core.runtime.devices import describe_device

    try:
        return describe_device()
    except StaffroomError as error:
        return f"nothing. {error}"


def warm_up() -> None:
    """Import the libraries and load the shipped models. The launcher runs this in a thread of its own."""
    time.sleep(_BROWSER_SECONDS)
    for module in ("numpy", "PIL.Image"):
        import_module(module)
    time.sleep(_HOME_SECONDS)
    import_core()
    from staffroom.core.accidentals.finder.finder import shipped_finder
    from staffroom.core.notes.models.baselines import shipped_baselines
    from staffroom.core.notes.models.recogniser import shipped_recogniser
    from staffroom.core.scores.analysis.notation_detector import shipped_notation_detector
    from staffroom.core.writers.encoder.model import shipped_encoder

    for module in ("staffroom.core.notes.lessons.lesson", "sklearn.manifold"):
        import_module(module)
    try:
        # The page that needs a damaged model says so.
        with suppress(StaffroomError):
            for load in (shipped_notation_detector, shipped_finder, shipped_encoder, shipped_baselines):
                load()
            _ = shipped_recogniser().scribbles
    finally:
        # The garbage collector now skips all that is loaded, so it can afford to run as often as usual.
        gc.freeze()
        gc.set_threshold(_USUAL_THRESHOLD)
