"""Makes the checkout's .venv from pinned versions on first use, and runs a module inside it."""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
CONSTRAINTS = ROOT / "bin" / "constraints.txt"


def ensure() -> None:
    """Install gistnlp into .venv, unless it is there with the current pins."""
    if sys.version_info < (3, 11):  # noqa: UP036 - this is what tells users of an older one.
        sys.exit(f"gistnlp needs Python 3.11 or newer, and python3 is {sys.version.split()[0]}.")
    pins = hashlib.sha256(CONSTRAINTS.read_bytes() + (ROOT / "pyproject.toml").read_bytes() + bytes(ROOT)).hexdigest()
    stamp = VENV / "gistnlp-pins"
    if PYTHON.exists() and stamp.exists() and stamp.read_text() == pins:
        return
    print(f"Setting up {VENV} from pinned versions. This happens once, and takes a few minutes.", file=sys.stderr)
    try:
        if not PYTHON.exists() or not stamp.exists():
            venv.create(VENV, with_pip=True, symlinks=os.name != "nt")
        install = [str(PYTHON), "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
        # From inside the checkout, because pip cannot take a constraints path that has a space in it.
        install += ["--constraint", str(CONSTRAINTS.relative_to(ROOT)), "--editable", ".[dev,documents,serve]"]
        subprocess.run(install, cwd=ROOT, stdin=subprocess.DEVNULL, stdout=sys.stderr, check=True)
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"Setting up {VENV} failed: {error}\nPut right what is reported above, then run this again.")
    stamp.write_text(pins)


def run(module: str, arguments: list[str]) -> None:
    """Become `python -m module` in .venv, so that signals and the exit status are its own."""
    ensure()
    command = [str(PYTHON), "-P", "-m", module, *arguments]
    if os.name == "nt":
        sys.exit(subprocess.call(command))
    os.execv(PYTHON, command)
