"""The part of an annotation's page in which features are sorted, filtered and opened.

The table travels compressed inside the page, and the script shows one screenful of it at a time.
"""

import base64
import gzip
import json
from pathlib import Path

import pyarrow as pa

from casmi_spec.annotation.result import Annotation


def browser_script() -> str:
    return _beside(".js") + _beside("_drawing.js")


def browser_markup(result: Annotation) -> str:
    content = json.dumps(_content(result.to_arrow(), list(result.channels)), separators=(",", ":"))
    # In base64, no text of the user's can be read as markup.
    packed = base64.b64encode(gzip.compress(content.encode(), compresslevel=2, mtime=0)).decode()
    return f'{_beside(".html")}<script type="text/plain" id="annotations">{packed}</script>'


def _beside(ending: str) -> str:
    return Path(__file__).with_name(f"annotation_browser{ending}").read_text(encoding="utf-8")


def _content(table: pa.Table, channels: list[str]) -> dict[str, object]:
    from casmi_spec.chem.drawing import sketches

    columns = table.to_pydict()
    drawn = sketches(text for text in columns["smiles"] if text)
    return {"channels": channels, "columns": columns, "sketches": dict(sorted(drawn.items()))}
