"""Set up Nowcast Desk in a virtual environment beside this file, then run it.

    python start.py [ARGUMENTS]    the app, or any `nowcast` command
    python start.py test [...]     the tests

Only the first run of each installs anything; after it, neither needs the network.
"""

import hashlib
import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = Path(os.environ.get("NOWCAST_VENV", ROOT / ".venv"))
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
CPU_TORCH = "torch==2.13.0+cpu"
CPU_TORCH_INDEX = "https://download.pytorch.org/whl/cpu"


def pip_install(*arguments: str, silent: bool = False) -> bool:
    command = [str(PYTHON), "-m", "pip", "install", "--disable-pip-version-check", *arguments]
    return subprocess.run(command, capture_output=silent, cwd=ROOT).returncode == 0


def install_cpu_torch() -> bool:
    """PyPI's torch for Linux brings 3 GB of CUDA. A local wheelhouse is tried first."""
    return pip_install("--no-deps", "--no-index", CPU_TORCH, silent=True) or pip_install(
        "--no-deps", "--index-url", CPU_TORCH_INDEX, CPU_TORCH
    )


def set_up(target: str) -> None:
    """Install `target`, unless that was done since the dependencies last changed."""
    lists = b"".join((ROOT / name).read_bytes() for name in ("requirements.txt", "pyproject.toml"))
    stamp = ENVIRONMENT / f"installed-{hashlib.sha256(lists + target.encode()).hexdigest()[:12]}"
    if stamp.exists():
        return
    print(f"Setting up {ENVIRONMENT}; this takes a few minutes, once.", flush=True)
    if not PYTHON.exists():
        venv.create(ENVIRONMENT, with_pip=True, symlinks=os.name != "nt")
    spare_cuda = sys.platform == "linux" and not shutil.which("nvidia-smi")
    if (spare_cuda and not install_cpu_torch()) or not pip_install("--editable", target):
        sys.exit("The installation failed, for the reason that pip gives above.")
    stamp.touch()


def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036 (any Python may run this script)
        sys.exit("Nowcast Desk needs Python 3.11 or later.")
    if arguments[:1] == ["test"]:
        set_up(".[dev]")
        tests = [str(PYTHON), "-m", "pytest", "--numprocesses=2", *arguments[1:]]
        # The processes already fill the cores; threads within each would only wait on one another.
        return subprocess.call(tests, cwd=ROOT, env=os.environ | {"OMP_NUM_THREADS": "1"})
    set_up(".")
    command = [str(PYTHON), "-m", "nowcast", *arguments]
    if os.name == "nt":
        return subprocess.call(command)
    os.execv(PYTHON, command)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
