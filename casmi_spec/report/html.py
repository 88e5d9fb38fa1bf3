"""Pages as one self-contained HTML file: no script, and nothing to fetch."""

import base64
import io
from pathlib import Path
from typing import Any

from jinja2 import Environment

from casmi_spec.core.results import Result
from casmi_spec.report.page import Chart, page_of, shown

_CHART_STYLE: Any = {
    "svg.hashsalt": "casmi-spec",
    # A channel named "$x$" must not be typeset as mathematics.
    "text.parse_math": False,
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
}


def to_html(result: Result, *, fragment: bool = False) -> str:
    """A whole page or, for a notebook, just its body."""
    environment = Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
    template = environment.from_string(Path(__file__).with_name("page.html").read_text(encoding="utf-8"))
    return template.render(
        page=page_of(result),
        signature=str(result.signature),
        fragment=fragment,
        kind=lambda block: type(block).__name__,
        shown=shown,
        chart_uri=lambda chart: _data_uri(_chart_svg(chart)),
        structure_uri=_structure_uri,
    )


def _data_uri(svg: str) -> str:
    # As an image, an SVG can run no script and its ids cannot clash with another's.
    return "data:image/svg+xml;base64," + base64.b64encode(svg.encode()).decode()


def _chart_svg(chart: Chart) -> str:
    import matplotlib
    from matplotlib.figure import Figure

    with matplotlib.rc_context(_CHART_STYLE):
        figure = Figure(figsize=chart.size, layout="constrained")
        chart.draw(figure.add_subplot())
        buffer = io.StringIO()
        figure.savefig(buffer, format="svg", metadata={"Date": None, "Creator": None})
    return buffer.getvalue()


def _structure_uri(smiles: str) -> str | None:
    from casmi_spec.chem.drawing import structure_svg

    svg = structure_svg(smiles)
    return svg and _data_uri(svg)
