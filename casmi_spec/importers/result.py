"""What an import reports."""

from pathlib import Path
from typing import TYPE_CHECKING, Self

from pydantic import Field, PrivateAttr

from casmi_spec.core.results import Record, Result

if TYPE_CHECKING:
    import pyarrow as pa


class Skipped(Record):
    reason: str
    n_rows: int
    first: str = Field(description="The file and line of the first such row.")


class Imported(Result):
    """What was read, written and skipped. `to_frame()` gives the candidates table."""

    format: str
    output: str | None = Field(description="The file that was written, if one was asked for.")
    n_files: int = Field(description="Files read, with the empty ones.")
    n_empty_files: int = Field(description="Files in which the engine listed no candidate.")
    n_other_files: int = Field(description="Files of the folder that the format does not read.")
    other_file_examples: list[str]
    n_read: int
    n_written: int
    n_skipped: int
    skipped: list[Skipped]
    n_analogues: int = Field(description="Library hits of another mass than their query, which are skipped.")
    n_molecules: int
    id_column: str = Field(description="The column that gave the ids, or the name that did.")
    id_examples: list[str]
    channels: dict[str, int] = Field(description="Rows written, by channel.")
    roles: dict[str, str | None] = Field(description="Each channel's role; null where it is not declared.")
    priors: list[str] = Field(description="The columns of priors that were written.")
    _table: "pa.Table" = PrivateAttr(default=None)
    _ids: list[str] = PrivateAttr(default_factory=list)
    _paths: list[Path] = PrivateAttr(default_factory=list)

    @property
    def table(self) -> "pa.Table":
        """The candidates, as an Arrow table."""
        return self._carried.made("candidates")

    @property
    def coded_table(self) -> "pa.Table":
        """The same with its text dictionary-encoded, which is smaller and quicker to read."""
        return self._table

    @property
    def ids(self) -> list[str]:
        """Every id in the files, including those that were left without a candidate."""
        return self._ids

    @property
    def paths(self) -> list[Path]:
        """The files that were read."""
        return self._paths

    def _from(self, table: "pa.Table", paths: list[Path], ids: list[str]) -> Self:
        self._table, self._paths, self._ids = table, paths, ids
        return self
