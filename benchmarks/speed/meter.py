"""Timing, with the peak memory of the process that does the work."""

import statistics
import subprocess
import sys
import threading
import time
from contextlib import suppress

import psutil


def report(name, work, repeats=3, process=None):
    """Prints and returns the median. `process` gives the id of another process to watch, once there is one."""
    seconds, peak, done = [], [0], threading.Event()

    def watch():
        while True:
            with suppress(psutil.Error, IndexError, AttributeError):
                peak[0] = max(peak[0], psutil.Process(process and process()).memory_info().rss)
            if done.wait(0.05):
                return

    (watcher := threading.Thread(target=watch)).start()
    try:
        for _ in range(repeats):
            started = time.perf_counter()
            work()
            seconds.append(time.perf_counter() - started)
    finally:
        done.set()
        watcher.join()
    print(f"  {name:60}{statistics.median(seconds):9.3f} s{peak[0] / 1e6:7.0f} MB", flush=True)
    return statistics.median(seconds)


def command(name, *arguments, repeats=1, first_line=False):
    started = []

    def run():
        line = [sys.executable, "-m", "staffroom", *map(str, arguments)]
        with subprocess.Popen(line, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
            started.append(process.pid)
            begun = time.perf_counter()
            for number, _ in enumerate(process.stdout):
                if first_line and not number:
                    print(f"  {'command: ' + name + ', first result':60}{time.perf_counter() - begun:9.3f} s")
        if process.returncode:
            raise RuntimeError(f"{line} failed")

    return report(f"command: {name}", run, repeats, lambda: started[-1])
