"""A progress bar that appears on a terminal once a wait has lasted a second."""

import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import TypeVar

T = TypeVar("T")

_PATIENCE_SECONDS = 1.0


@dataclass
class Advance:
    """Call it with the number of items just finished."""

    move: Callable[[float], None] = lambda _: None
    done: float = 0
    lent: float = 0

    def __call__(self, count: float) -> None:
        self.done += count
        self.move(count)

    @contextmanager
    def standing_for(self, count: float) -> Iterator[None]:
        """Waits inside the block move this bar, by `count` items in all."""
        self.lent, goal = count, self.done + count
        yield
        self.lent = 0
        self(goal - self.done)


# Only the outermost wait draws: two live bars would fight over the line.
_outer: ContextVar[Advance | None] = ContextVar("casmi_spec_progress", default=None)


@contextmanager
def progress(label: str, total: int) -> Iterator[Advance]:
    if outer := _outer.get():
        share, outer.lent = outer.lent / max(total, 1), 0
        yield Advance(lambda count: outer(count * share))
        return
    if not (sys.stderr and sys.stderr.isatty()):
        yield Advance()
        return
    from rich import progress as bars
    from rich.console import Console

    columns = bars.TextColumn(label, markup=False), bars.BarColumn(), bars.MofNCompleteColumn()
    bar = bars.Progress(
        *columns,
        bars.TimeRemainingColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
    )
    task = bar.add_task(label, total=total)
    advance = Advance(lambda count: bar.advance(task, count))
    timer, token = threading.Timer(_PATIENCE_SECONDS, bar.start), _outer.set(advance)
    timer.start()
    try:
        yield advance
    finally:
        timer.cancel()
        timer.join()
        if bar.live.is_started:
            bar.stop()
        _outer.reset(token)


def tracked(items: Sequence[T], label: str) -> Iterator[T]:
    with progress(label, len(items)) as advance:
        for item in items:
            yield item
            advance(1)
