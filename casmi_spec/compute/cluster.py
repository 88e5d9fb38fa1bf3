"""Workers on a Dask cluster (the extra `dask`)."""

import time
from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import contextmanager
from typing import Any

from casmi_spec.compute.task import release_of
from casmi_spec.core.errors import InputError

_WAIT_SECONDS = 30
_REMEDY = "and run the command again, which goes on from what was finished"


class ClusterWorkers:
    """Dask reruns the work of a lost worker by itself, and gives up on a chunk that keeps killing them."""

    def __init__(self, client: Any, address: str, death: type[BaseException]) -> None:
        self._client, self._address = client, address
        self.death = death

    @property
    def count(self) -> int:
        return max(1, self._threads())

    def executor(self) -> Executor:
        executor: Executor = self._client.get_executor(pure=False)
        return executor

    def require_alive(self) -> None:
        # A worker that is being restarted is worth a short wait.
        deadline = time.monotonic() + _WAIT_SECONDS
        while not self._threads():
            if time.monotonic() > deadline:
                raise InputError(f"the scheduler at {self._address} has no worker left; start one, {_REMEDY}")
            time.sleep(0.2)

    def abandon(self) -> None:
        self._client.close()

    def _threads(self) -> int:
        try:
            if self._client.status == "running":
                return int(sum(self._client.nthreads(callback_timeout=_WAIT_SECONDS).values()))
        except (OSError, RuntimeError):
            pass
        raise InputError(f"the Dask scheduler at {self._address} no longer answers; restart it, {_REMEDY}")


@contextmanager
def cluster_workers(address: str) -> Iterator[ClusterWorkers]:
    try:
        import distributed
    except ImportError:
        raise InputError("a scheduler needs Dask; install casmi-spec with the extra [dask]") from None
    try:
        client = distributed.Client(address, timeout=_WAIT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"no Dask scheduler answers at {address} ({error}); check the address") from None
    with client:
        workers, ours = ClusterWorkers(client, address, distributed.KilledWorker), release_of("casmi_spec")
        workers.require_alive()
        try:
            releases = client.run(release_of, "casmi_spec")
        except ImportError as error:
            raise InputError(f"a worker lacks casmi-spec ({error}); install it on every worker") from None
        except OSError as error:
            raise InputError(f"the cluster at {address} failed ({error}); restart it, {_REMEDY}") from None
        for worker, release in sorted(releases.items()):
            if release != ours:
                raise InputError(
                    f"worker {worker} has casmi-spec {release}, not {ours}; install the same on all"
                )
        yield workers
