"""Pages as one self-contained HTML file: there is nothing to fetch."""

import base64
import hashlib
from pathlib import Path

from jinja2 import Environment

from casmi_spec.core.results import Result
from casmi_spec.report.figures import figure_bytes
from casmi_spec.report.page import Interactive, page_of, shown


def to_html(result: Result, *, fragment: bool = False) -> str:
    """A result's report as a web page that needs no other file.

    Args:
        result: What any function of this package returned.
        fragment: Give only the page's body, to show inside a notebook or another page.
    """
    page = page_of(result)
    environment = Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
    template = environment.from_string(Path(__file__).with_name("page.html").read_text(encoding="utf-8"))
    return template.render(
        page=page,
        script_hashes=[_hash(block.script) for block in page.blocks if isinstance(block, Interactive)],
        signature=str(result.signature),
        fragment=fragment,
        kind=lambda block: type(block).__name__,
        shown=shown,
        chart_uri=lambda chart: _data_uri(figure_bytes(chart, "svg").decode()),
        structure_uri=_structure_uri,
    )


def _hash(script: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()}'"


def _data_uri(svg: str) -> str:
    # As an image, an SVG can run no script and its ids cannot clash with another's.
    return "data:image/svg+xml;base64," + base64.b64encode(svg.encode()).decode()


def _structure_uri(smiles: str) -> str | None:
    from casmi_spec.chem.drawing import structure_svg

    svg = structure_svg(smiles)
    return svg and _data_uri(svg)
