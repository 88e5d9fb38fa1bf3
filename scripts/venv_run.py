"""Runs a command in the checkout's own .venv, which it first creates or updates: `python scripts/venv_run.py pytest`.

`casmi-spec` needs only the package. Any other command also gets the development tools.
"""

import compileall
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
PROGRAMS = VENV / ("Scripts" if os.name == "nt" else "bin")


def set_up(extras):
    record, wanted = VENV / f"installed{extras}.toml", (ROOT / "pyproject.toml").read_bytes()
    if record.exists() and record.read_bytes() == wanted:
        return
    print(f"setting up {VENV}", file=sys.stderr)
    if not (VENV / "pyvenv.cfg").exists():
        venv.create(VENV, with_pip=True)
    install = [PROGRAMS / "python", "-m", "pip", "install", "--quiet", "--editable", f".{extras}"]
    if subprocess.call(install, cwd=ROOT, stdout=sys.stderr):
        sys.exit("the installation failed; casmi-spec needs Python 3.11 or later, and a package index")
    compileall.compile_dir(ROOT / "casmi_spec", quiet=1)
    record.write_bytes(wanted)


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    program, *arguments = sys.argv[1:]
    set_up("" if program == "casmi-spec" else "[dev]")
    path = os.pathsep.join([str(PROGRAMS), os.environ.get("PATH", "")])
    sys.exit(subprocess.call([PROGRAMS / program, *arguments], env={**os.environ, "PATH": path}))
