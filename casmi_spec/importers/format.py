"""How an engine's files are described. Data only, because `--help` imports it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from casmi_spec.data.declarations import Role

MASS_TOLERANCE = 0.02
"""In m/z: wider than the error of a high-resolution precursor, and narrower than the step from O to CH4."""


@dataclass(frozen=True)
class Format:
    """The files that one engine writes, and what their columns mean.

    Args:
        expects: What to point the importer at, as a phrase for messages.
        files: Patterns of the names that the engine gives, fullest file first. A file stands in for the
            later ones in its own folder and in the folders above it.
        other_files: Patterns of the files to read from a folder that has none of `files`.
        also_writes: The names of files in another format that the engine leaves in its own folder.
        shape: How a file is laid out. `header` is an ordinary table.
        marks: Sets of columns, any one of which tells this engine's files from all others. A format
            without them has to be named.
        ids: The columns that may name the query, best first. The first that is filled gives the ids.
        named_by: What names the query where no column does: the `file`, its `folder`, or `nothing`.
        id_in_name: A regular expression whose group is the id within a file's or folder's name. A name
            that does not match is taken whole.
        name_columns: Those of `ids` that hold such a name.
        spectrum_marks: Columns that are constant for one spectrum. Rows that differ in one are never merged.
        folder_summary: The name of a file beside the queries' folders that lists each folder, in one of
            `name_columns`, with its id and precursor.
        columns: For each of our column names, the engine's names for it, best first. Ours are `smiles`,
            `inchi`, `score`, `name`, `formula`, `adduct`, `precursor_mz`, `retention_time_s`,
            `retention_time_min`, `matched_peaks`, `database_ids`, `links` (to databases), any `prior_...`
            count, and `library_mz` or `mz_difference`, which tell an analogue from a match.
        mass_only: For one of our columns, a regular expression that marks a row as matched without a spectrum.
        role: `library` for measured spectra, `database` for known structures, `expansion` for generated ones.
        lower_is_better: Whether the score is a distance. None leaves it undeclared.
        scale: The highest possible score, if the score is a similarity that starts at 0.
        score_is_similarity: False for a library whose score is not how alike two spectra are. Its hits then
            never count as a match of spectra.
        other_lists: Further lists that the same run writes, by name. Each becomes a channel of its own.
        escapes_quotes: False if the engine writes tab-separated cells as they are, quotes and all.
        any_table: True if the files are the user's own tables, not one engine's.
        fields: For the shape `lines`, what a line holds, in order. "..." stands for any number of fields.
        separator: For the shape `lines`, what parts the fields; None for any white space.
        heading: For the shape `lines`, a regular expression for a line that opens a query's list. Its group
            is the query's name, which is the id in a file that holds several.
        closing: For the shape `lines`, a regular expression for any other line that holds no candidate.
    """

    expects: str
    files: tuple[str, ...] = ()
    other_files: tuple[str, ...] = ()
    also_writes: tuple[str, ...] = ()
    shape: Literal["header", "lines", "msfinder", "mztab", "pools"] = "header"
    marks: tuple[tuple[str, ...], ...] = ()
    ids: tuple[str, ...] = ()
    named_by: Literal["file", "folder", "nothing"] = "file"
    id_in_name: str = "(.+)"
    name_columns: tuple[str, ...] = ()
    spectrum_marks: tuple[str, ...] = ()
    folder_summary: str | None = None
    columns: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    mass_only: Mapping[str, str] = field(default_factory=dict)
    role: "Role | None" = None
    lower_is_better: bool | None = False
    scale: float | None = None
    score_is_similarity: bool | None = None
    other_lists: Mapping[str, "Format"] = field(default_factory=dict)
    escapes_quotes: bool = True
    any_table: bool = False
    fields: tuple[str, ...] = ()
    separator: str | None = None
    heading: str | None = None
    closing: str | None = None

    @property
    def remedy(self) -> str:
        return (
            f"give {self.expects}, or name the columns "
            "(--id-column, --smiles-column, --score-column or --rank-column)"
        )
