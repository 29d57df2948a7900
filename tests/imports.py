"""Which of the package's modules import which, wherever in a file the import stands."""

import ast
from functools import cache
from pathlib import Path

import saywhy

ROOT = Path(saywhy.__file__).parent


def modules(root=ROOT):
    """Each module's path, by its dotted name."""
    paths = sorted(root.rglob("*.py"))
    return {
        ".".join(path.relative_to(root.parent).with_suffix("").parts).removesuffix(".__init__"): path
        for path in paths
    }


@cache
def import_graph(root=ROOT):
    known = modules(root)

    def imported(path):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                names = (f"{node.module}.{alias.name}" for alias in node.names)
                yield from (name if name in known else node.module for name in names)

    return {name: {*imported(path)} & known.keys() for name, path in known.items()}
