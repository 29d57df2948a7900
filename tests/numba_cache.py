"""Numba checks a cached kernel only against its own file, so an edit to a helper elsewhere goes unseen."""

import networkx
from imports import ROOT, import_graph, modules


def drop_stale_kernels(root=ROOT):
    """Delete each module's compiled kernels if any module that it depends on is newer than they are."""
    paths, graph = modules(root), networkx.DiGraph(import_graph(root))
    for name, path in paths.items():
        for index in path.parent.glob(f"__pycache__/{path.stem}.*.nbi"):
            edited = (paths[other].stat().st_mtime for other in networkx.descendants(graph, name))
            if max(edited, default=0) > index.stat().st_mtime:
                index.unlink(missing_ok=True)
