"""Where the `saywhy` command and `python -m saywhy` start."""

import ctypes
import gc
import os
import sys
from contextlib import suppress

_M_ARENA_MAX = -8  # From glibc's malloc.h


def run() -> None:
    # Imports make many objects and no garbage. Looking through them would take a tenth of a quick command.
    gc.set_threshold(200_000)
    # Our matrices are small, and idle BLAS threads spin on the cores that our own threads need.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    _share_heaps()
    from saywhy.cli import main

    try:
        main()
    finally:
        gc.freeze()


def _share_heaps() -> None:
    """Let a thread use what another has freed. With a heap each, a fit takes half as much memory again."""
    heaps = (os.cpu_count() or 1) // 4 + 1  # Many threads would queue for one.
    os.environ.setdefault("_RJEM_MALLOC_CONF", f"narenas:{heaps}")  # Polars' allocator
    if "MALLOC_ARENA_MAX" not in os.environ and sys.platform == "linux":
        with suppress(AttributeError):  # The C library is not glibc.
            ctypes.CDLL(None).mallopt(_M_ARENA_MAX, heaps)


if __name__ == "__main__":
    run()
