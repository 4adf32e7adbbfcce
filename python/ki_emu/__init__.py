"""Run and check GPU kernels on the CPU. docs/python.md is the manual."""

from .findings import Finding, FindingsError, Frame, Location, Result, Stopped
from .kernel import Kernel, Local, compile, load
from .lib._core import BadInput, Unsupported
from .lib._core import version as __version__

__all__ = [
    "BadInput",
    "Finding",
    "FindingsError",
    "Frame",
    "Kernel",
    "Local",
    "Location",
    "Result",
    "Stopped",
    "Unsupported",
    "__version__",
    "compile",
    "load",
]
