"""The errors that are the user's to fix, and the logger that carries warnings."""

import difflib
import logging
import re
from collections.abc import Iterable

log = logging.getLogger("casmi_spec")


class CasmiSpecError(Exception):
    """A failure with a message meant for the user; the command line prints it and exits with 2."""


class InputError(CasmiSpecError, ValueError):
    """An unusable input or a wrong call. The message says where, what, and what to do."""


class CheckFailedError(CasmiSpecError):
    """What was asked for cannot be given, because a check failed. `result` says how; the exit status is 1."""

    def __init__(self, message: str, result: object) -> None:
        super().__init__(message)
        self.result = result


class WorkerDiedError(CasmiSpecError):
    """A structure kills the process that handles it."""


def clipped(text: str, width: int = 60) -> str:
    return text if len(text) <= width else text[: width - 3] + "..."


def printable(text: str) -> str:
    """With control characters spelled out, so that a user's text cannot drive the terminal."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", lambda match: repr(match[0])[1:-1], text)


def examples(values: Iterable[object], most: int = 3) -> str:
    """The first few values, quoted, for use in a message."""
    listed = list(values)
    shown = ", ".join(repr(clipped(str(value))) for value in listed[:most])
    return shown + (f" and {len(listed) - most:,} more" if len(listed) > most else "")


def suggestion(name: str, valid: Iterable[str]) -> str:
    """The nearest valid name as a question, or else the valid names."""
    names = sorted(valid)
    nearest = difflib.get_close_matches(name[:100].lower(), names, n=1)
    if nearest:
        return f"did you mean {nearest[0]!r}?"
    return f"choose from {examples(names, 40)}" if names else "there is none to choose from"


def counted(count: int, noun: str) -> str:
    plural = noun + ("es" if noun.endswith("s") else "s")
    return f"{count:,} {noun if count == 1 else plural}"
