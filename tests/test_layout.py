import os
import subprocess
import sys

import networkx
import pytest
from imports import import_graph
from numba_cache import drop_stale_kernels

import saywhy

SHARED = """errors keywords limits plurals progress spool mapping arrays workers
forking sparse_rows matrices shipping cluster demo"""
PACKAGES = "data text mining index methods search ranking explain fitting store model evaluation server cli"
LAYERS = [*SHARED.split(), *PACKAGES.split()]


def layer_of(module):
    return [*module.split("."), ""][1]


@pytest.mark.parametrize("layer", LAYERS)
def test_a_layer_imports_only_from_those_before_it(layer):
    graph = {name: others for name, others in import_graph().items() if layer_of(name) == layer}
    assert graph
    later = LAYERS[LAYERS.index(layer) + 1 :]
    assert [(name, other) for name in graph for other in graph[name] if layer_of(other) in later] == []


@pytest.mark.parametrize("layer", LAYERS)
def test_no_modules_import_each_other_in_a_circle(layer):
    groups = networkx.strongly_connected_components(networkx.DiGraph(import_graph()))
    assert [group for group in groups if len(group) > 1 and layer in map(layer_of, group)] == []


def test_an_edit_to_a_kernels_helper_is_not_hidden_by_the_cache(tmp_path):
    (package := tmp_path / "kernels").mkdir()
    (package / "steps.py").write_text("STEP = 1")
    (package / "count.py").write_text(
        "from numba import njit\nfrom kernels.steps import STEP\n"
        "@njit(cache=True)\ndef after(n): return n + STEP\nprint(after(1))"
    )

    def run():
        drop_stale_kernels(package)
        env = {name: value for name, value in os.environ.items() if name != "NUMBA_CACHE_DIR"}
        return int(subprocess.check_output([sys.executable, "-m", "kernels.count"], cwd=tmp_path, env=env))

    assert run() == 2
    (package / "steps.py").write_text("STEP = 10")
    assert run() == 11


HEAVY = ["numba", "sklearn", "pydantic", "pydantic_core", "fastapi", "rich", "saywhy.methods.terms"]


def test_a_plain_query_imports_nothing_heavy(fitted_folder):
    command = [sys.executable, "-X", "importtime", "-m", "saywhy", "recommend", fitted_folder, "--user=u7"]
    report = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    imported = {line.rpartition("|")[2].strip() for line in report.splitlines()}
    assert imported & {"polars", *HEAVY} == {"polars"}


def test_a_new_process_opens_another_methods_model_without_building_it_again(invented, tmp_path):
    saywhy.fit(invented[0].head(200), method="item-knn", out=tmp_path / "model")
    command = [sys.executable, "-m", "saywhy", "recommend", tmp_path / "model"]
    assert "Building" not in subprocess.run(command, capture_output=True, text=True, check=True).stderr
