"""Compiling a kernel, and launching it on NumPy's arrays."""

import json
import os
import sys
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

import numpy

from .findings import FindingsError, Result, Stopped, finding_from_json
from .lib import _core

Size = int | Sequence[int]
Language = Literal["opencl", "cuda", "c++", "spirv-assembly", "llvm"]

_EXTENSIONS = {"opencl": "cl", "cuda": "cu", "c++": "cpp", "spirv-assembly": "spvasm", "llvm": "ll"}
_SIZES = ("groups", "group_size", "global_size", "ndrange", "padding", "global_offset", "shared_memory")
# Several values of these make one option with commas. Any other option is repeated.
_JOINED = (*_SIZES, "check", "sub_group_size")
_SHORT = {"defines": "-D", "include_paths": "-I"}


@dataclass(frozen=True)
class Local:
    """The argument for a pointer to local memory with so many elements."""

    count: int


def _flags(options: Mapping[str, Any]) -> list[tuple[str, str]]:
    flags = []
    for name, value in options.items():
        if isinstance(value, Mapping):
            values = [f"{key}={each}" for key, each in value.items()]
        elif isinstance(value, (list, tuple)):
            values = [",".join(map(str, value))] if name in _JOINED else [str(each) for each in value]
        else:
            values = [] if value is None else [str(int(value) if isinstance(value, bool) else value)]
        flags += [(_SHORT.get(name, "--" + name.replace("_", "-")), each) for each in values]
    return flags


def _numbers(value: Any) -> list[str]:
    if isinstance(value, (numpy.ndarray, numpy.generic)):
        value = value.tolist()
    if isinstance(value, complex):
        value = (value.real, value.imag)
    if isinstance(value, (list, tuple)):
        return [number for part in value for number in _numbers(part)]
    if not isinstance(value, (int, float, numpy.floating)):
        raise TypeError(f"a {type(value).__name__} is no argument of a kernel")
    return [str(int(value) if isinstance(value, bool) else value)]


def _argument(value: Any, is_buffer: bool) -> str | tuple[object, str]:
    if value is None:
        return "null"
    if isinstance(value, str):
        return value
    if isinstance(value, Local):
        return f"local:{value.count}"
    if not is_buffer:
        return ",".join(_numbers(value))
    # A copy would hide the kernel's writes.
    if not isinstance(value, numpy.ndarray):
        raise TypeError(f"a pointer takes an array of NumPy's, and not a {type(value).__name__}")
    if not value.flags.c_contiguous or not value.dtype.isnative or value.dtype.hasobject:
        raise _core.BadInput("an array must hold numbers in C order, without gaps, in this machine's byte order")
    return value, value.dtype.str[1:]


class Kernel:
    """A compiled kernel, from compile() or load()."""

    def __init__(self, path: str | os.PathLike[str], source: str | None, options: Mapping[str, Any]) -> None:
        flags = dict(options)
        # Recording for a picture slows a launch, and only a notebook shows one.
        pictures = flags.pop("pictures", "IPython" in sys.modules)
        self._kernel = _core.Kernel(os.fsencode(path), source, _flags(flags), pictures)
        if self._kernel.warnings:
            warnings.warn(self._kernel.warnings, stacklevel=3)

    def __repr__(self) -> str:
        return f"<{self._kernel.signature}>"

    def check(self, *arguments: Any, **sizes: Size | str) -> Result:
        """Launches the kernel, and returns what was found."""
        for name in sizes:
            if name not in _SIZES:
                raise TypeError(f"a launch takes {', '.join(_SIZES)}, and not '{name}'")
        takes_buffers = self._kernel.takes_buffers
        if len(arguments) != len(takes_buffers):
            raise TypeError(f"{self._kernel.signature} takes {len(takes_buffers)} arguments, not {len(arguments)}")
        outcome = self._kernel.launch(list(map(_argument, arguments, takes_buffers)), _flags(sizes))
        verdict = json.loads(outcome.json())
        findings = (finding_from_json(each, partial(outcome.page, i)) for i, each in enumerate(verdict["findings"]))
        result = Result(tuple(findings), outcome.output, verdict["suppressed"])
        if "error" in verdict:
            raise Stopped("\n".join([verdict["error"], *verdict["stops"], result.report]))
        return result

    def __call__(self, *arguments: Any, **sizes: Size | str) -> None:
        """Launches the kernel, shows what it prints, and raises FindingsError if anything is found."""
        result = self.check(*arguments, **sizes)
        sys.stdout.write(result.output)
        if not result.is_clean:
            raise FindingsError(result)


def compile(source: str, kernel: str | None = None, *, language: Language = "opencl", **options: Any) -> Kernel:
    """Compiles text. `kernel` may be left out if there is only one. The options are those of `ki-emu test`."""
    if language not in _EXTENSIONS:
        raise _core.BadInput(f"'{language}' is none of {', '.join(_EXTENSIONS)}")
    return Kernel(f"kernel.{_EXTENSIONS[language]}", source, {"kernel": kernel, **options})


def load(path: str | os.PathLike[str], kernel: str | None = None, **options: Any) -> Kernel:
    """Compiles any file that `ki-emu run` takes, with the options of its `// run:` comments."""
    return Kernel(path, None, {"kernel": kernel, **options})
