"""Spreading a task over processes, on this machine or on a cluster."""

import multiprocessing
import os
import signal
import warnings
from collections import deque
from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Executor, Future, wait
from typing import Protocol

from casmi_spec.chem.release import rdkit_version
from casmi_spec.compute.task import Task, run_chunk
from casmi_spec.core.errors import WorkerDiedError, examples, log
from casmi_spec.core.settings import current_settings

_WORTH_A_POOL_SECONDS = 0.5
_CHUNK_SECONDS = 0.1
_CHUNKS_A_WORKER = 64
_SORTED_ITEMS_A_WORKER = 250
_IDLE_SECONDS = 20
_ENVIRONMENT = {
    "OPENBLAS_NUM_THREADS": "1",
    # Enumerating tautomers makes and frees molecules without end; keeping the blocks at hand saves about 7%.
    "GLIBC_TUNABLES": "glibc.malloc.tcache_count=20000:glibc.malloc.trim_threshold=268435456:glibc.malloc.mxfast=160",
}

Chunk = Sequence[str]


class Workers(Protocol):
    death: type[BaseException]
    """What a future raises when its worker died."""

    @property
    def count(self) -> int: ...

    def executor(self) -> Executor: ...

    def abandon(self) -> None:
        """Stop whatever is still running."""


class LocalWorkers:
    """loky's processes are spawned, never import `__main__`, and are kept for the next call."""

    death: type[BaseException] = BrokenExecutor

    def __init__(self) -> None:
        import loky

        self.count = current_settings().jobs or loky.cpu_count()

    def executor(self) -> Executor:
        import loky

        # loky replaces a worker that idled out just as work arrived, so its warning is nothing to act on.
        warnings.filterwarnings("ignore", "A worker stopped while some jobs were given")
        self._executor = loky.get_reusable_executor(
            self.count,
            timeout=_IDLE_SECONDS,
            # Ctrl-C is the parent's to handle.
            initializer=signal.signal,
            initargs=(signal.SIGINT, signal.SIG_IGN),
            env={name: os.environ.get(name, value) for name, value in _ENVIRONMENT.items()},
        )
        executor: Executor = self._executor
        return executor

    def abandon(self) -> None:
        self._executor.shutdown(wait=True, kill_workers=True)


def run(
    task: Task, texts: Sequence[str], workers: Workers | None = None
) -> Generator[dict[str, str], None, None]:
    """The task's value for every text, in batches as they finish."""
    if workers is None and _pool_pays_off(task, len(texts)):
        local = LocalWorkers()
        workers = local if local.count > 1 else None
    if workers is None:
        for text in texts:
            yield {text: run_chunk(task, [text], rdkit_version())[0]}
        return
    try:
        yield from _spread(task, _chunks(task, texts, workers.count), workers)
    except BaseException:
        workers.abandon()
        raise


def _chunks(task: Task, texts: Sequence[str], n_workers: int) -> deque[Chunk]:
    """The last items go singly and heaviest first, so that none is left running alone.

    Sorting them all would make the bar's time left wildly long at the start.
    """
    bulk = max(0, len(texts) - _SORTED_ITEMS_A_WORKER * n_workers) if task.effort else len(texts)
    size = max(1, min(int(_CHUNK_SECONDS / task.seconds), len(texts) // (n_workers * _CHUNKS_A_WORKER)))
    last = sorted(texts[bulk:], key=task.effort, reverse=True) if task.effort else []
    return deque(
        [*(texts[at : min(at + size, bulk)] for at in range(0, bulk, size)), *([text] for text in last)]
    )


def _pool_pays_off(task: Task, count: int) -> bool:
    # A daemon, such as a worker of the caller's own pool, may have no children.
    return count * task.seconds >= _WORTH_A_POOL_SECONDS and not multiprocessing.current_process().daemon


def _spread(task: Task, waiting: deque[Chunk], workers: Workers) -> Iterator[dict[str, str]]:
    running: dict[Future[list[str]], Chunk] = {}
    executor = workers.executor()
    while waiting or running:
        try:
            while waiting and len(running) < 3 * workers.count:
                future = executor.submit(run_chunk, task, waiting[0], rdkit_version())
                running[future] = waiting.popleft()
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                values = future.result()
                yield dict(zip(running.pop(future), values, strict=True))
        except workers.death:
            held = [text for chunk in running.values() for text in chunk]
            running.clear()
            yield from _one_at_a_time(task, held, workers)
            log.warning(f"a worker died holding one of {examples(held)}; all were computed again")
            executor = workers.executor()


def _one_at_a_time(task: Task, suspects: Chunk, workers: Workers) -> Iterator[dict[str, str]]:
    """Tells a structure that kills its worker from a worker that something else killed."""
    for text in suspects:
        try:
            yield {text: workers.executor().submit(run_chunk, task, [text], rdkit_version()).result()[0]}
        except workers.death:
            raise WorkerDiedError(
                f"a worker died twice while computing {task.label} for {text[:2000]!r}; "
                "remove that structure from the input, or give the run more memory"
            ) from None
