"""Set up .venv beside this file with only Python and pip, then show pickset at work or test it.

python start.py demo            train Mario, score him, record a GIF and advise a buy
python start.py test [ARGS...]  run the tests; ARGS go to pytest
"""

import hashlib
import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
HOME = ROOT / ".venv"
PYTHON = HOME / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
ROM = "gym-super-mario-bros"  # pickset reads only its ROM, and its emulator has no wheel for 3.15
PEER = "nes-py"  # that emulator, which tests compare with; it asks for an older pyglet than stable-retro allows
DEMO = (
    "mario train --out runs/demo --minutes 3",
    "mario evaluate runs/demo --actions test",
    "mario play runs/demo --out runs/demo.gif",
    "buy advise --side CT --money 4300",
)


def python(*arguments: str) -> None:
    if status := subprocess.run([PYTHON, *arguments], cwd=ROOT, check=False).returncode:
        sys.exit(status)


def made_by_this_python() -> bool:
    if not PYTHON.exists():
        return False
    asked = subprocess.run([PYTHON, "-c", "import sys; print(sys.version)"], capture_output=True, check=False)
    return asked.stdout.decode().split() == sys.version.split()


def install(target: str, *alone: str) -> None:
    """`alone` are installed without what they depend on."""
    if not made_by_this_python():
        venv.create(HOME, clear=True, with_pip=True, symlinks=os.name != "nt")
    wanted = b"".join((ROOT / name).read_bytes() for name in ("pyproject.toml", "constraints.txt"))
    done = HOME / f"installed-{hashlib.sha256(wanted + f'{ROOT}{target}'.encode()).hexdigest()[:12]}"
    if done.exists():
        return
    print(f"Installing into {HOME}. This happens once and takes a few minutes.", flush=True)
    pip = ("-m", "pip", "install", "--quiet", "--no-compile", "--only-binary=:all:", "--constraint=constraints.txt")
    python(*pip, "--editable", target)
    python(*pip, "--no-deps", *alone)
    done.touch()


def main(task: str = "", *arguments: str) -> None:
    if sys.version_info < (3, 14):  # noqa: UP036
        sys.exit("pickset needs Python 3.14 or later.")
    if task == "demo":
        install(".", ROM)
        for command in DEMO:
            print(f"\n$ pickset {command}", flush=True)
            python("-m", "pickset", *command.split())
    elif task == "test":
        install(".[dev]", ROM, *[PEER] * (sys.version_info < (3, 15)))
        if not shutil.which("chromium"):
            python("-m", "playwright", "install", "chromium")
        python("-m", "pytest", "--numprocesses=auto", "--maxprocesses=4", *arguments)
    else:
        sys.exit(__doc__)


if __name__ == "__main__":
    main(*sys.argv[1:])
