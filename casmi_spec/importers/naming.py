"""From the names that an engine gives its queries to the user's ids."""

import re
from collections.abc import Callable

from casmi_spec.core.errors import InputError, clipped

_MARKS = {"{}": "(.+?)", "*": ".*"}
_MOST_MARKS = 4


def id_in(name: str, expression: str) -> str:
    match = re.fullmatch(expression, name)
    return match[1] if match else name


def renamer(source: str, target: str) -> Callable[[str], str]:
    """`{}` in `source` is text that goes to the same `{}` of `target`; `*` is text that is dropped."""
    pieces, around = re.split(r"(\{\}|\*)", source), target.split("{}")
    if not 0 < pieces.count("{}") == len(around) - 1 or len(pieces) // 2 > _MOST_MARKS:
        raise InputError(
            f"the id pattern {source!r} {target!r} needs as many {{}} on both sides, and 1 to {_MOST_MARKS} "
            "of {} and * in the first; write it like --id-pattern 'query_{}' 'challenge_{}'"
        )
    expression = re.compile("".join(_MARKS.get(piece) or re.escape(piece) for piece in pieces))

    def rename(name: str) -> str:
        if not (match := expression.fullmatch(name)):
            raise InputError(
                f"the id {clipped(name)!r} does not fit the pattern {source!r}; "
                "write {} for the part to keep and * for a part to drop"
            )
        return "".join(text + kept for text, kept in zip(around, [*match.groups(), ""], strict=True))

    return rename
