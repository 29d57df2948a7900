import ast
from pathlib import Path

import pytest

import saywhy

ROOT = Path(saywhy.__file__).parent
SHARED = "errors limits plurals progress spool arrays workers matrices cluster demo"
PACKAGES = "data text mining index methods search ranking explain store fitting model evaluation server cli"
LAYERS = [*SHARED.split(), *PACKAGES.split()]


def imported_layers(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom) and node.module.startswith("saywhy."):
            yield node.module.split(".")[1]


@pytest.mark.parametrize("layer", LAYERS)
def test_a_layer_imports_only_from_those_before_it(layer):
    files = [*ROOT.glob(f"{layer}.py"), *ROOT.glob(f"{layer}/**/*.py")]
    assert files
    later = LAYERS[LAYERS.index(layer) + 1 :]
    assert [(path.name, other) for path in files for other in imported_layers(path) if other in later] == []
