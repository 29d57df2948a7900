"""Where the `saywhy` command and `python -m saywhy` start."""

import gc


def run() -> None:
    # Imports make many objects and no garbage. Looking through them would take a tenth of a quick command.
    gc.set_threshold(200_000)
    from saywhy.cli import main

    try:
        main()
    finally:
        gc.freeze()


if __name__ == "__main__":
    run()
