"""The commands that pip puts on the path. Each becomes the program of its name."""

import os
import signal
import sys
from pathlib import Path
from typing import NoReturn


def _become(name: str) -> NoReturn:
    # Python ignores these, and the program would inherit that.
    for ignored in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored, signal.SIG_DFL)
    program = Path(__file__).parent / "bin" / name
    os.execv(program, [str(program), *sys.argv[1:]])


def ki_emu() -> NoReturn:
    _become("ki-emu")


def ki_nvcc() -> NoReturn:
    _become("ki-nvcc")
