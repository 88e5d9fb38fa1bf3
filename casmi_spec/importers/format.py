"""How an engine's files are described. Data only, because `--help` imports it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

Role = Literal["library", "database", "expansion"]


@dataclass(frozen=True)
class Format:
    """The files that one engine writes, and what their columns mean.

    Args:
        expects: What to point the importer at, as a phrase for messages.
        files: Patterns of the names that the engine gives, fullest file first. A file stands in for the
            later ones in its own folder and in the folders above it.
        other_files: Patterns of the files to read from a folder that has none of `files`.
        shape: How a file is laid out. `header` is an ordinary table.
        marks: Columns that together tell this engine's files from all others. Without them, the format
            has to be named.
        ids: The columns that may name the query, best first. The first that is filled gives the ids.
        named_by: What names the query where no column does: the `file`, its `folder`, or `nothing`.
        id_in_name: A regular expression whose group is the id within a file's or folder's name. A name
            that does not match is taken whole.
        name_columns: Those of `ids` that hold such a name.
        spectrum_marks: Columns that are constant for one spectrum. Rows that differ in one are never merged.
        columns: For each of our column names, the engine's names for it, best first.
        role: `library` for measured spectra, `database` for known structures, `expansion` for generated ones.
        lower_is_better: Whether the score is a distance. None leaves it undeclared.
        scale: The highest possible score, if the score is a similarity that starts at 0.
        other_lists: Further lists that the same run writes, by name. Each becomes a channel of its own.
        escapes_quotes: False if the engine writes tab-separated cells as they are, quotes and all.
        any_table: True if the files are the user's own tables, not one engine's.
        fields: For the shape `lines`, what a line holds, in order. "..." stands for any number of fields.
        separator: For the shape `lines`, what parts the fields; None for any white space.
        other_lines: For the shape `lines`, a regular expression for the lines that hold no candidate.
    """

    expects: str
    files: tuple[str, ...] = ()
    other_files: tuple[str, ...] = ()
    shape: Literal["header", "lines", "msfinder", "mztab", "pools"] = "header"
    marks: tuple[str, ...] = ()
    ids: tuple[str, ...] = ()
    named_by: Literal["file", "folder", "nothing"] = "file"
    id_in_name: str = "(.+)"
    name_columns: tuple[str, ...] = ()
    spectrum_marks: tuple[str, ...] = ()
    columns: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    role: Role | None = None
    lower_is_better: bool | None = False
    scale: float | None = None
    other_lists: Mapping[str, "Format"] = field(default_factory=dict)
    escapes_quotes: bool = True
    any_table: bool = False
    fields: tuple[str, ...] = ()
    separator: str | None = None
    other_lines: str | None = None

    @property
    def remedy(self) -> str:
        return (
            f"give {self.expects}, or name the columns "
            "(--id-column, --smiles-column, --score-column or --rank-column)"
        )
