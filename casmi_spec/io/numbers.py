"""Numbers as people write them: decimal commas, and words for "no value"."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from casmi_spec.core.arrays import Floats
from casmi_spec.core.errors import clipped
from casmi_spec.io.arrow import Column, from_texts, take, to_floats, to_mask
from casmi_spec.io.nulls import NULL_WORDS

_NUMBER = r"^[+-]?((\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?|inf|infinity|nan)$"
_COULD_GROUP_THOUSANDS = r"^[+-]?[1-9]\d{0,2},\d{3}$"


class NotANumberError(ValueError):
    def __init__(self, texts: Column, index: int, problem: str) -> None:
        super().__init__(f"{clipped(texts[index].as_py())!r}, {problem}")
        self.index = index


def says_no_value(texts: Column) -> Column:
    return pc.is_in(texts, value_set=from_texts(sorted(NULL_WORDS)))


def parse_numbers(texts: Column, *, comma_is_decimal: bool) -> Floats:
    """Raises for the first text that is no number, or whose comma could mean two things."""
    present = ~to_mask(says_no_value(texts))
    plain = pc.replace_substring(texts, "\N{MINUS SIGN}", "-")
    wrong = present & ~to_mask(pc.match_substring_regex(plain, _NUMBER, ignore_case=True))
    if wrong.any():
        raise NotANumberError(
            texts, int(wrong.argmax()), "not a number; write it like 1234.5, or leave it empty"
        )
    comma = to_mask(pc.match_substring(plain, ","))
    if comma.any():
        if (present & to_mask(pc.match_substring(plain, "."))).any():
            problem = "in a column that also has decimal points; use one decimal mark, and none for thousands"
            raise NotANumberError(texts, int(comma.argmax()), problem)
        if (
            not comma_is_decimal
            and to_mask(pc.match_substring_regex(plain, _COULD_GROUP_THOUSANDS))[comma].all()
        ):
            problem = "where the comma could mark decimals or thousands; write it with a decimal point"
            raise NotANumberError(texts, int(comma.argmax()), problem)
    values = np.full(len(texts), np.nan)
    values[present] = to_floats(pc.replace_substring(take(plain, np.flatnonzero(present)), ",", "."))
    return values


def point_that_may_group_thousands(texts: Column) -> int | None:
    """The first text with a point, if all that have one are like `1.200`."""
    pointed = to_mask(pc.match_substring(texts, "."))
    grouping = to_mask(pc.match_substring_regex(texts, r"^\s*[+-]?[1-9]\d{0,2}\.\d{3}\s*$"))
    return int(pointed.argmax()) if pointed.any() and grouping[pointed].all() else None


def has_decimal_commas(texts: Column) -> bool:
    return bool(to_mask(pc.match_substring_regex(texts, r"^\s*[+-]?\d+,\d+\s*$")).any())


def numbers_or_nan(texts: Column) -> Floats:
    is_number = pc.match_substring_regex(texts, r"^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$")
    return to_floats(pc.if_else(is_number, texts, pa.nulls(len(texts), texts.type)))
