"""Finds a browser for the tests. Run as a script, it installs one if there is none."""

import os
import platform
import shutil
import subprocess
import sys

NAMES = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable")


def system_browser():
    """None leaves the choice to Playwright, which then uses its own download."""
    return os.environ.get("STAFFROOM_TEST_BROWSER") or next(filter(None, map(shutil.which, NAMES)), None)


def install():
    if shutil.which("apt-get") and os.geteuid() == 0 and platform.freedesktop_os_release()["ID"] == "debian":
        subprocess.run(["apt-get", "update"], check=True)
        subprocess.run(["apt-get", "install", "--yes", "--no-install-recommends", "chromium"], check=True)
    else:
        subprocess.run([sys.executable, "-m", "playwright", "install", "--with-deps", "chromium"], check=True)


if __name__ == "__main__" and not system_browser():
    install()
