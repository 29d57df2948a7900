"""Load `saywhy serve` on loopback with wrk: requests a second, latency, and memory over time.

    python benchmarks/serving.py MODEL CASES [--requests 100000] [--workers N]

CASES is a table with the columns `user` and `context`. Needs Linux and wrk. It first times the start of a
command, and the same queries with no server. Any release can run it, on a model of its own.
"""

import argparse
import json
import os
import random
import re
import subprocess
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import parse_qsl, urlencode

from measuring import SAYWHY, TOKEN, median_run, served

import saywhy
from saywhy.data import read_table

CONNECTIONS = 8
QUALITIES = """good quiet clean large cheap modern lovely free small nice great comfortable spacious new
beautiful decent excellent cosy bright warm private huge proper pleasant stylish"""
THINGS = """room bed pool breakfast view bar garden gym spa parking balcony wifi shower bathroom lobby terrace
restaurant location lounge desk beach kitchen coffee towels pillows suite sauna fridge elevator staff
neighborhood buffet courtyard closet sofa bathtub windows dinner cocktails shuttle"""
# Several times as many wishes as the library remembers
WISHES = [f"{quality} {thing}" for quality in QUALITIES.split() for thing in THINGS.split()]
SCRIPT = """
local paths, at = {}, 0
for line in io.lines(os.getenv("PATHS")) do paths[#paths + 1] = line end
at = math.floor(tonumber(os.getenv("FIRST")) % #paths)
wrk.headers["Authorization"] = "Bearer " .. os.getenv("SAYWHY_TOKEN")

function request()
  at = at % #paths + 1
  return wrk.format("GET", paths[at])
end

function done(summary, latency)
  local e = summary.errors
  print(string.format('{"requests": %d, "seconds": %f, "p50": %f, "p99": %f, "failed": %d}',
    summary.requests, summary.duration / 1e6, latency:percentile(50) / 1e3, latency:percentile(99) / 1e3,
    e.connect + e.read + e.write + e.status + e.timeout))
end
"""


def varied_paths(model, cases):
    """Each case's user and context. A half add a filter, and a tenth each words, a priority and diversity."""
    summary, chance = saywhy.load(model).summary(), random.Random(0)
    conditions = [f"{field.name}={value}" for field in summary.fields for value in field.values[:20]]
    for user, context in read_table(cases).select("user", "context").iter_rows():
        extras = [
            (0.5, "where", chance.choice(conditions or [None])),
            (0.1, "text", ", ".join(chance.sample(WISHES, 2))),
            (0.1, "care", chance.choice(summary.aspects)),
            (0.1, "diversity", 0.3),
        ]
        query = {"user": user, "context": context}
        query |= {name: value for share, name, value in extras if chance.random() < share}
        yield "/recommend?" + urlencode({name: value for name, value in query.items() if value})


def library_ms(model, paths):
    """The CPU time of each query with no server, once as many others have filled the caches."""
    recommend = saywhy.load(model).recommend
    queries = [dict(parse_qsl(path.partition("?")[2])) for path in paths]
    for half in queries[::2], queries[1::2]:
        start = time.process_time()
        for query in half:
            recommend(**query | {"diversity": float(query.get("diversity", 0))})
    return 1e3 * (time.process_time() - start) / len(half)


def usage(pid):
    """A process with its children: megabytes of their own (mapped model files apart), and CPU seconds."""
    home = Path(f"/proc/{pid}")
    megabytes = int(re.search(r"RssAnon:\s+(\d+)", (home / "status").read_text())[1]) / 1024
    seconds = sum(map(int, (home / "stat").read_text().rpartition(")")[2].split()[11:13])) / os.sysconf(
        "SC_CLK_TCK"
    )
    for child in (home / f"task/{pid}/children").read_text().split():
        more = usage(child)
        megabytes, seconds = megabytes + more[0], seconds + more[1]
    return megabytes, seconds


def wrk(url, script, seconds, environment):
    command = ["wrk", "-t1", f"-c{CONNECTIONS}", f"-d{seconds}s", "-s", script, url]
    done = subprocess.run(command, env=environment, capture_output=True, text=True, check=True)
    return json.loads(done.stdout.splitlines()[-1])


def measure(pid, url, script, environment, options):
    wrk(url, script, options.seconds, environment | {"FIRST": "0"})  # Unmeasured, while caches fill
    megabytes, cpu = usage(pid)
    print("requests  a second  p50 ms  p99 ms  failed  CPU ms each  memory MB")
    print(f"{0:8} {megabytes:57.0f}")
    total = 0
    for _ in range(options.rounds):
        run = wrk(url, script, options.seconds, environment | {"FIRST": str(total)})
        before, (megabytes, cpu) = cpu, usage(pid)
        total += run["requests"]
        print(
            f"{total:8} {run['requests'] / run['seconds']:9.0f} {run['p50']:7.1f} {run['p99']:7.1f} "
            f"{run['failed']:7} {1e3 * (cpu - before) / max(run['requests'], 1):12.2f} {megabytes:10.0f}",
            flush=True,
        )
        if total >= options.requests:
            break


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("model")
    parser.add_argument("cases")
    parser.add_argument("--requests", type=int, default=100_000, help="stop after this many")
    parser.add_argument("--rounds", type=int, default=20, help="or after this many rounds")
    parser.add_argument("--seconds", type=int, default=10, help="the length of a round")
    parser.add_argument("--workers", help="by default, the server's own choice")
    options = parser.parse_args()

    workers = ["--workers", options.workers] if options.workers else []
    with TemporaryDirectory() as folder:
        paths, script = Path(folder, "paths"), Path(folder, "varied.lua")
        asked = list(varied_paths(options.model, options.cases))
        paths.write_text("\n".join(asked))
        start = median_run(11, SAYWHY, "recommend", options.model)
        print(f"saywhy recommend, start to answer: {start.seconds:.2f} s")
        print(f"The library alone: {library_ms(options.model, asked[:4_000]):.2f} CPU ms each")
        script.write_text(SCRIPT)
        environment = os.environ | {"SAYWHY_TOKEN": TOKEN, "PATHS": str(paths)}
        with served(options.model, *workers) as (pid, url):
            measure(pid, url, script, environment, options)


if __name__ == "__main__":
    main()
