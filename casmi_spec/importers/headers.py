"""Whether a file has the columns that mark a format, without reading it whole."""

from collections.abc import Iterable
from pathlib import Path

from casmi_spec.core import limits
from casmi_spec.core.files import decoded, format_suffix, read_head, require_text
from casmi_spec.importers.format import Format
from casmi_spec.io.header import find_header
from casmi_spec.io.layout import Layout, normal_name
from casmi_spec.io.read import stream_table
from casmi_spec.io.source import is_delimited

_TABLE_SUFFIXES = (".csv", ".tsv", ".tab", ".tabular", ".psv", ".txt", ".mztab", ".mdalign", ".mdpeak")
_HEAD_BYTES = 2**18


def may_be_table(path: Path) -> bool:
    """Of the files in a folder, only those of delimited text are looked into."""
    return format_suffix(path) in _TABLE_SUFFIXES


class Headers:
    """The lines of a file that could be its header."""

    def __init__(self, path: Path, *, must_be_text: bool = False) -> None:
        if is_delimited(path):
            head = read_head(path, _HEAD_BYTES)
            lines = head.splitlines()[: limits.HEADER_SEARCH_LINES]
            if must_be_text:
                require_text(head, path)
                decoded(lines[0] if lines else b"", path)
            self._lines = [line.decode(errors="replace") for line in lines]
        else:
            self._lines = ["\t".join(next(stream_table(path, Layout(()))).written_names)]
        self._all_text = normal_name.__wrapped__("".join(self._lines))

    def fit(self, marks: Iterable[tuple[str, ...]]) -> bool:
        """Whether one line has all the columns of one of the sets."""
        for columns in marks:
            # Searching the text first spares nearly every format the splitting of lines.
            if all(normal_name(column) in self._all_text for column in columns):
                layout = Layout(columns, spellings={})
                header = find_header(self._lines, layout)
                if header and not layout.missing(header.names):
                    return True
        return False

    def show(self, form: Format) -> bool:
        return any(self.fit(each.marks) for each in (form, *form.other_lists.values()))
