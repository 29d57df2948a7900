"""It runs after a fork, and where it can write neither its own files nor a home."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

import saywhy

posix = pytest.mark.skipif(os.name != "posix", reason="It needs fork, and POSIX's users")

FORKS = """
import multiprocessing, sys, saywhy
from saywhy.demo import sample

def ask(model):
    lists = model.recommend("u7", where="city=Port Alder"), model.recommend_batch([{"user": "u7"}]).to_dicts()
    return *lists, model.summary().reviews, model.search("inn")

def refusal(change):
    try:
        change()
    except saywhy.SaywhyError as error:
        return str(error)

def in_child(_):
    click, review = [{"user": "u7", "item": "h1"}], [{"item": "h1", "text": "Ok"}]
    for change in lambda: unsaved.add_events(click), lambda: unsaved.add_reviews(review), unsaved.refit:
        assert refusal(change) == "changes are kept in the model's folder, so save the model first"
    try:
        saved.item("nowhere")
    except saywhy.SaywhyError as error:
        receipt = saywhy.load(sys.argv[1]).add_reviews([{"item": "h1", "text": "Ok"}])
        return ask(saved), ask(unsaved), str(error), receipt

saved, unsaved = saywhy.load(sys.argv[1]), saywhy.fit(*sample(60), method="popular", miner="paper")
ask(saved), ask(unsaved)
with multiprocessing.get_context("fork").Pool(1) as pool:
    *answers, receipt = pool.apply_async(in_child, [0]).get(240)
assert tuple(answers) == (ask(saved), ask(unsaved), "unknown item 'nowhere'")
assert (receipt.added, saved.summary().recent) == (1, 1)
"""


@posix
def test_a_forked_process_answers_as_its_parent_does(folder):
    done = subprocess.run([sys.executable, "-c", FORKS, folder], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


KERNEL = """
from saywhy.text.kernels import kernel

@kernel
def double(number):
    return 2 * number

print(double(21), double.stats.cache_path, sum(double.stats.cache_hits.values()))
"""


@posix
def test_kernels_are_cached_with_no_writable_install_or_home(tmp_path):
    # Files where Numba wants folders stop every user, root too.
    for name in "__pycache__", "home":
        (tmp_path / name).touch()
    (tmp_path / "program.py").write_text(KERNEL)
    environment = {name: value for name, value in os.environ.items() if not name.startswith(("NUMBA", "XDG"))}
    environment |= {"HOME": str(tmp_path / "home"), "TMPDIR": str(tmp_path)}
    for hits in "0", "1":
        said = subprocess.check_output(
            [sys.executable, tmp_path / "program.py"], env=environment, text=True
        ).split()
        assert (said[0], Path(said[1]).parent.name, said[2]) == ("42", f"saywhy-numba-{os.getuid()}", hits)


def test_no_kernel_asks_numba_for_a_cache_itself():
    files = [path for path in Path(saywhy.__file__).parent.rglob("*.py") if path.name != "kernels.py"]
    assert [path.name for path in files if "cache=True" in path.read_text("utf-8")] == []
