"""Charts as SVG, PDF or PNG. The same result always gives the same bytes."""

import io
from typing import Any

from casmi_spec.report.page import Chart

_STYLE: Any = {
    "svg.hashsalt": "casmi-spec",
    # Journals ask for TrueType, and refuse matplotlib's default of Type 3.
    "pdf.fonttype": 42,
    "savefig.dpi": 300,
    # A channel named "$x$" must not be typeset as mathematics.
    "text.parse_math": False,
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
}
_NO_DATE = {"svg": {"Date": None, "Creator": None}, "pdf": {"CreationDate": None}}


def figure_bytes(chart: Chart, file_format: str) -> bytes:
    import matplotlib
    from matplotlib.figure import Figure

    with matplotlib.rc_context(_STYLE):
        figure = Figure(figsize=chart.size, layout="constrained")
        chart.draw(figure.add_subplot())
        buffer = io.BytesIO()
        figure.savefig(buffer, format=file_format, metadata=_NO_DATE.get(file_format))
    return buffer.getvalue()
