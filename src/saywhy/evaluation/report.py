"""An evaluation as one HTML page that needs no other file and runs no script."""

from base64 import b64encode
from importlib.resources import files
from io import BytesIO
from pathlib import Path

import matplotlib
import matplotlib.figure
from jinja2 import Environment, StrictUndefined

from saywhy.evaluation import plots
from saywhy.evaluation.exhibits import Figure, Table
from saywhy.evaluation.fold import SEGMENTS
from saywhy.evaluation.metrics import METRICS
from saywhy.evaluation.results import Results

WIDTH = 10  # Inches.
STYLE: dict = {
    "axes.edgecolor": "#c5cad0",
    "axes.spines.right": False,
    "axes.spines.top": False,
    "figure.constrained_layout.wspace": 0.06,
    "font.size": 10,
    "grid.color": "#e8eaed",
    "svg.hashsalt": "saywhy",  # The same evaluation gives the same bytes.
    "text.parse_math": False,  # A dollar sign in a user's label is a dollar sign.
}


def write_report(found: Results, path: Path) -> None:
    lengths = found.plan.lengths
    overview = [found.summary(), plots.intervals(found), found.by_segment()]
    figures = [plots.heat_map(found), plots.trade_off(found)]
    details = {
        f"{segment}: {SEGMENTS[segment]} ({users:,} users)": [
            found.table(f"Lists of {n}", {label: (metric, n, segment) for metric, label in METRICS.items()})
            for n in lengths
        ]
        for segment, users in found.segments.items()
    }
    template = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True).from_string(
        files(__package__).joinpath("report.html").read_text("utf-8")
    )
    page = template.render(
        source=found.source,
        verdict=found.verdict(),
        notes=found.notes(),
        exhibits=[*overview, *found.exhibits, *filter(None, figures)],
        details={**details, "Paired tests": [_tests(found)]},
        image=_image,
    )
    path.write_text(page, "utf-8")


def _tests(found: Results) -> Table:
    n = found.plan.headline
    tests = found.comparisons.filter(segment="all", metric="ndcg", n=n)
    rows = [
        [f"{method} − {against}", f"{difference:+.4f}", f"{p:.2g}"]
        for method, against, difference, p in tests.select("method", "against", "difference", "p").rows()
    ]
    count = len(found.comparisons.filter(segment="all"))
    note = f"Paired t tests over users, with Holm's correction for the {count:,} tests on all cases."
    return Table(f"NDCG@{n}", ["Difference of", "Value", "p"], rows, note)


def _image(figure: Figure) -> str:
    """Draw a figure as an SVG data URL. In an image element, an SVG can run no script."""
    with matplotlib.rc_context(STYLE):
        canvas, svg = matplotlib.figure.Figure((WIDTH, figure.height), layout="constrained"), BytesIO()
        figure.draw(canvas)
        canvas.savefig(svg, format="svg", metadata={"Date": None})
    return "data:image/svg+xml;base64," + b64encode(svg.getvalue()).decode()
