"""One row of each table, as in JSON Lines. The readers work on whole columns; these only describe them."""

from pydantic import BaseModel, ConfigDict, Field

from casmi_spec.data.declarations import Role


class Row(BaseModel):
    model_config = ConfigDict(extra="allow")

    molecule_id: str = Field(min_length=1, description="Text, compared exactly.")


class IdsRow(Row):
    """A list of ids, such as `--ids` reads and `--flagged` writes."""


class MoleculesRow(Row):
    """What is known of a molecule. Other columns are features."""

    precursor_mz: float | None = None
    adduct: str | None = Field(None, examples=["[M+H]+"])
    formula: str | None = None
    novelty_class: int | str | None = Field(None, alias="class", description="1, 2 or 3.")
    collision_energy_ev: float | list[float] | str | None = None


class TruthRow(MoleculesRow):
    """A molecule's answer."""

    smiles: str = Field(min_length=1, description="SMILES joined by commas, or one InChI.")


class CandidatesRow(Row):
    """One candidate from one channel. It needs a score or a rank; other columns are features."""

    model_config = ConfigDict(json_schema_extra={"anyOf": [{"required": ["score"]}, {"required": ["rank"]}]})

    smiles: str = Field(description="SMILES or InChI.")
    score: float | None = None
    rank: float | None = None
    channel: str | None = Field(None, description="By default, the file's name.")
    spectrum_id: str | None = None
    key: str | None = Field(None, description="Used only from an unedited file that `keys` stamped.")
    role: Role | None = Field(None, description="What the channel searches.")
    lower_is_better: bool | None = Field(
        None, description="True for a channel whose score is like a distance."
    )
    score_scale: float | None = Field(
        None, gt=0, description="The highest score of a similarity that starts at 0."
    )
    prior_databases: str | None = Field(
        None, description="The databases that list the structure, joined by ';'."
    )


class SubmissionRow(Row):
    """A molecule's guesses."""

    smiles: str = Field(min_length=1, description="SMILES joined by ';', best first.")


class PosteriorsRow(Row):
    """One slot, as `--posteriors` writes it."""

    rank: int = Field(ge=1)
    smiles: str
    posterior: float | None = Field(ge=0, le=1, description="Empty where no probability can be given.")
    in_pool: float | None = Field(ge=0, le=1, description="The molecule's P(truth in pool).")
    expected_mrr: float | None = Field(ge=0, le=1, description="The molecule's sum of posterior / rank.")


class KeyedRow(BaseModel):
    """A row that `keys` wrote: the input's columns, and the key."""

    model_config = ConfigDict(extra="allow")

    key: str | None = Field(pattern="^[A-Z]{14}$")


ROWS = {
    "ids-row": IdsRow,
    "molecules-row": MoleculesRow,
    "truth-row": TruthRow,
    "candidates-row": CandidatesRow,
    "submission-row": SubmissionRow,
    "posteriors-row": PosteriorsRow,
    "keyed-row": KeyedRow,
}
