"""The folder beside an output in which `keys` keeps its work, so that a killed run can resume."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

from filelock import FileLock, Timeout

from casmi_spec.core.errors import InputError
from casmi_spec.core.files import PathLike, write_text, writing


@dataclass(frozen=True)
class Checkpoints:
    folder: Path

    @property
    def staging(self) -> Path:
        """Where the output is written, so that a kill leaves nothing that the next run does not clear."""
        return self.folder / "output"

    def path_for(self, signature: object, texts: list[str]) -> Path:
        """Named after its content, so that a stale checkpoint can never be picked up."""
        return self.folder / sha256(repr((str(signature), texts)).encode()).hexdigest()


def saved_keys(checkpoint: Path) -> list[str]:
    return checkpoint.read_text(errors="replace").split("\n")[:-1] if checkpoint.exists() else []


def save_keys(checkpoint: Path, keys: list[str]) -> None:
    write_text(checkpoint, "".join(f"{key}\n" for key in keys))


@contextmanager
def checkpoints_for(output: PathLike) -> Iterator[Checkpoints]:
    """One run at a time may hold them. They are deleted if the block ends well."""
    checkpoints = Checkpoints(Path(f"{Path(output).resolve()}.casmi-spec-partial"))
    # The system releases this lock when its process dies, so a killed run never blocks the next.
    lock = FileLock(checkpoints.folder / "lock", timeout=0)
    with writing(output):
        checkpoints.folder.mkdir(exist_ok=True)
        try:
            lock.acquire()
        except Timeout:
            raise InputError(
                f"{output}: another `keys` run is writing it; wait for that run to end, or choose another output"
            ) from None
    try:
        shutil.rmtree(checkpoints.staging, ignore_errors=True)
        with writing(output):
            checkpoints.staging.mkdir()
        yield checkpoints
    finally:
        lock.release()
    shutil.rmtree(checkpoints.folder, ignore_errors=True)
