"""The version of `derived/`, which follows the code and the shipped weights."""

import hashlib
import os
from functools import cache
from pathlib import Path

from saywhy.store.files import fingerprint

PACKAGE = Path(__file__).parents[1]
UNUSED_BY_A_FIT = {"cli", "demo", "evaluation", "server", "__pycache__"}


@cache
def stamp() -> str:
    """A hash of the names and contents of the package's files."""
    files = []
    for folder, subfolders, names in os.walk(PACKAGE):
        subfolders[:] = set(subfolders) - UNUSED_BY_A_FIT
        files += [(name, fingerprint(os.path.join(folder, name))) for name in names if name[0] != "."]
    return hashlib.sha256(repr(sorted(files)).encode()).hexdigest()[:12]
