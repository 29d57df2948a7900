"""Where the `saywhy` command and `python -m saywhy` start."""

import gc
import os


def run() -> None:
    # Imports make many objects and no garbage. Looking through them would take a tenth of a quick command.
    gc.set_threshold(200_000)
    # Our matrices are small, and idle BLAS threads spin on the cores that our own threads need.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    from saywhy.cli import main

    try:
        main()
    finally:
        gc.freeze()


if __name__ == "__main__":
    run()
