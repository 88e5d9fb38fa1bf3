"""What `annotate` returns: counts for the report, with the tables carried beside them."""

from pathlib import Path

from pydantic import Field

from casmi_spec.annotation.selection import Acceptance
from casmi_spec.annotation.study import InputSummary
from casmi_spec.core.results import Record, Result
from casmi_spec.data.declarations import Role
from casmi_spec.data.resolve import DataSummary


class ChannelAgreement(Record):
    role: Role
    n_features: int = Field(description="Features for which it lists a candidate.")
    n_agreeing: int = Field(description="Top hits that it puts first too, alone or in a tie.")


class KnownSummary(Record):
    n_features: int
    n_structures: int
    n_right: int = Field(
        description="Features whose top hit is the answer, under a fit that had not seen it."
    )
    differences: list[str] = Field(
        description="How the other features differ from these. If they do, no top hit is accepted."
    )


class Annotation(Result):
    """`to_frame()` gives the annotations, and `to_frame("cytoscape")` one row for each feature."""

    policy: str
    output: str | None
    n_features: int
    n_annotated: int = Field(description="Features with at least one candidate.")
    n_stereo_disputed: int = Field(description="Top hits that are listed as more than one stereoisomer.")
    levels: dict[str, int] = Field(description="The number of top hits at each identification level.")
    withheld: list[str] = Field(description="Why no probabilities are given; empty if they are.")
    known: KnownSummary | None
    selection: Acceptance | None
    channels: dict[str, ChannelAgreement]
    inputs: list[InputSummary]
    data: DataSummary

    @property
    def paths(self) -> list[Path]:
        """The engines' files that were read, which no report may replace."""
        return [Path(path) for each in self.inputs for path in each.files]
