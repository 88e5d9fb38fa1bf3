"""Workers on a Dask cluster (the extra `dask`)."""

from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import contextmanager
from typing import Any

from casmi_spec.chem.release import rdkit_version
from casmi_spec.core.errors import InputError

_WAIT_SECONDS = 30


class ClusterWorkers:
    """Dask reruns the work of a lost worker by itself, and gives up on a chunk that keeps killing them."""

    def __init__(self, client: Any, death: type[BaseException]) -> None:
        self._client = client
        self.death = death

    @property
    def count(self) -> int:
        return max(1, int(sum(self._client.nthreads().values())))

    def executor(self) -> Executor:
        executor: Executor = self._client.get_executor(pure=False)
        return executor

    def abandon(self) -> None:
        self._client.close()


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
        try:
            client.wait_for_workers(1, timeout=_WAIT_SECONDS)
            versions = client.run(rdkit_version)
        except TimeoutError:
            raise InputError(f"the scheduler at {address} has no worker; start one") from None
        except ImportError as error:
            raise InputError(f"a worker lacks casmi-spec ({error}); install it on every worker") from None
        for worker, version in sorted(versions.items()):
            if version != rdkit_version():
                raise InputError(
                    f"worker {worker} has RDKit {version}, not {rdkit_version()}; install the same on all"
                )
        yield ClusterWorkers(client, distributed.KilledWorker)
