"""The bundled example: real structures, simulated scores."""

from pathlib import Path

from casmi_spec.core.errors import InputError, examples
from casmi_spec.core.files import PathLike, bundled, write_text, writing


def example_file(name: str) -> Path:
    return bundled(f"fixtures/example/{name}.csv")


def copy_example(folder: PathLike) -> list[Path]:
    """Write the example's files into a folder. No file is replaced.

    Args:
        folder: Where to write them. It is created if it does not exist.
    """
    sources = sorted(path for path in example_file("truth").parent.iterdir() if path.is_file())
    copies = {Path(folder, source.name): source for source in sources}
    if taken := [path for path in copies if path.exists()]:
        raise InputError(f"{examples(taken)} would be replaced; choose another folder")
    with writing(folder):
        Path(folder).mkdir(parents=True, exist_ok=True)
    for target, source in copies.items():
        write_text(target, source.read_text(encoding="utf-8"))
    return list(copies)
