"""What the benchmarks share: clocks, a server, and rows of a table."""

import json
import os
import re
import secrets
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple
from urllib.request import urlopen

SAYWHY = Path(sys.executable).with_name("saywhy")
TOKEN = secrets.token_hex()


class Run(NamedTuple):
    seconds: float
    gigabytes: float
    figures: dict[str, float]  # The last line that the command printed, where that is JSON


def run(*command: object, **environment: str) -> Run:
    """Time a process from start to end, with its peak resident memory."""
    with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as errors:
        start = time.perf_counter()
        process = subprocess.Popen(
            list(map(str, command)), stdout=out, stderr=errors, env=os.environ | environment
        )
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        out.seek(0)
        errors.seek(0)
        if process.returncode:
            raise RuntimeError(f"{command} failed:\n{errors.read()[-2000:]}")
        last = "".join(out.read().splitlines()[-1:])
    gigabytes = usage.ru_maxrss / (1e9 if sys.platform == "darwin" else 1e9 / 1024)
    return Run(seconds, gigabytes, json.loads(last) if last.startswith("{") else {})


def median_run(times: int, *command: object) -> Run:
    return sorted((run(*command) for _ in range(times)), key=lambda done: done.seconds)[times // 2]


def median_ms(call: Callable[[Any], object], arguments: Iterable[Any]) -> float:
    times = []
    for argument in arguments:
        start = time.perf_counter()
        call(argument)
        times.append(time.perf_counter() - start)
    return 1e3 * statistics.median(times)


def serve_tasks(*tasks: Callable[..., dict[str, float]]) -> None:
    """Run the task that the command line names, and print its figures for `run`."""
    name, *arguments = sys.argv[1:]
    print(json.dumps({task.__name__: task for task in tasks}[name](*arguments)))


@contextmanager
def served(model: object, *options: str) -> Iterator[tuple[int, str]]:
    """The process id and address of `saywhy serve` on loopback, which takes TOKEN."""
    command = [SAYWHY, "serve", str(model), "--port", "0", *options]
    environment = os.environ | {"SAYWHY_TOKEN": TOKEN}
    with subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, text=True) as server:
        try:
            line = server.stderr.readline()
            url = re.search(r"http://127\.0\.0\.1:\d+", line) or sys.exit(line)
            urlopen(f"{url[0]}/health", timeout=120).close()
            yield server.pid, url[0]
        finally:
            server.terminate()
            print(server.stderr.read(), end="", file=sys.stderr)


def row(*cells: str) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def header(*cells: str) -> None:
    row(*cells)
    row(*["---"] * len(cells))
