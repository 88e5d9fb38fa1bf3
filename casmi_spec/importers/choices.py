"""A format, once the user's options have been laid over it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from casmi_spec.core.errors import InputError, suggestion
from casmi_spec.data.declarations import ROLES, Role
from casmi_spec.importers.columns import WIDE
from casmi_spec.importers.format import Format
from casmi_spec.io.layout import normal_name


@dataclass(frozen=True)
class ImportChoices:
    id_column: str | None
    smiles_column: str | None
    score_columns: Sequence[str]
    rank_column: str | None
    channel_column: str | None
    role: Role | None
    lower_is_better: bool | None
    scale: float | None

    def __post_init__(self) -> None:
        if self.score_columns and self.rank_column:
            raise InputError("give a score column or a rank column, not both")
        if len(self.score_columns) > 1 and self.channel_column:
            raise InputError("several score columns are a channel each; leave out the channel column")
        if self.rank_column and (self.lower_is_better is not None or self.scale is not None):
            raise InputError("ranks have no scale, and the lowest is always best; leave out those options")
        if len(set(map(normal_name, self._named))) < len(self._named):
            raise InputError("one column is named for two purposes; name a different one for each")
        if self.role is not None and self.role not in ROLES:
            raise InputError(f"there is no role {self.role!r}; {suggestion(str(self.role), ROLES)}")
        if self.scale is not None and not 0 < self.scale < math.inf:
            raise InputError(f"the scale is {self.scale}; give the highest possible score, such as 1 or 100")

    @property
    def _named(self) -> list[str]:
        columns = (
            self.id_column,
            self.smiles_column,
            *self.score_columns,
            self.rank_column,
            self.channel_column,
        )
        return [column for column in columns if column]

    def applied_to(self, form: Format) -> Format:
        if self._named and form.shape != "header":
            raise InputError("the columns of this format are fixed; to name columns, use the format `table`")
        columns = dict(form.columns)
        if self.id_column:
            columns.pop("id_within", None)
            form = replace(form, ids=(self.id_column,), named_by="nothing", name_columns=())
        if score := next(iter(self.score_columns), self.rank_column):
            if normal_name(score) not in map(normal_name, columns.get("score", ())):
                # What the format knows of its own score says nothing of another column.
                form = replace(form, lower_is_better=None, scale=None)
            columns["score"] = (score,)
        if len(self.score_columns) > 1:
            columns |= {WIDE + name: (name,) for name in self.score_columns}
        if self.smiles_column:
            columns["smiles"] = (self.smiles_column,)
        if self.channel_column:
            columns["channel"] = (self.channel_column,)
        return replace(
            form,
            columns=columns,
            role=self.role or form.role,
            lower_is_better=form.lower_is_better if self.lower_is_better is None else self.lower_is_better,
            scale=self.scale or form.scale,
            other_lists={name: self.applied_to(other) for name, other in form.other_lists.items()},
        )
