"""Stopping a write at each of its steps, with no chance to tidy up."""

import os
import shutil
from contextlib import ExitStack, contextmanager
from unittest import mock

STEPS = [(os, "fsync"), (os, "replace"), (os, "unlink"), (os, "rmdir"), (os, "link")]


@contextmanager
def crash_states(folder, scratch, every=1):
    """Collect copies of the folder as a kill would have left it, before the block's steps on the disk."""
    states, steps, copying = [], 0, False

    def watched(step):
        def run(*arguments, **options):
            nonlocal steps, copying
            steps += 1
            if not copying and (steps % every == 0 or step.__name__ == "replace"):
                copying = True
                states.append(shutil.copytree(folder, scratch / f"killed-{len(states)}"))
                copying = False
            return step(*arguments, **options)

        return run

    with ExitStack() as patches:
        for module, name in STEPS:
            patches.enter_context(mock.patch.object(module, name, watched(getattr(module, name))))
        yield states
