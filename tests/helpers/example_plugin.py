"""Installs the example plug-in with pip, offline, into a separate directory."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]
EXAMPLE = ROOT / "examples" / "embers"
PLUGIN_ID = "embers"


def install_plugin(directory):
    """Install into `directory`; return the environment in which a subprocess finds the plug-in."""
    # pip builds in the source directory, so a copy keeps the checkout clean.
    source, target = shutil.copytree(EXAMPLE, directory / "source"), directory / "site"
    offline = ["--no-index", "--no-deps", "--no-build-isolation", "--disable-pip-version-check"]
    # CI's constraints are for isolated builds, and pip refuses them for any other.
    environment = {name: value for name, value in os.environ.items() if "CONSTRAINT" not in name}
    pip = [sys.executable, "-m", "pip", "install", "--quiet", *offline, "--target", target, source]
    installed = subprocess.run(pip, env=environment, capture_output=True, text=True)
    assert installed.returncode == 0, installed.stderr
    paths = [*filter(None, [os.environ.get("PYTHONPATH")]), str(target)]
    return {**os.environ, "PYTHONPATH": os.pathsep.join(paths)}
