"""Linear algebra, through CLBlast's C API."""
import ctypes

import numpy as np
from pyopencl.array import Array

from . import Work
from .arrays import ArrayWork, queue, upload

LIBRARY = ctypes.CDLL("libclblast.so.1")
ROW_MAJOR, PLAIN, TRANSPOSED = ctypes.c_int(101), ctypes.c_int(111), ctypes.c_int(112)
ONE, ZERO = ctypes.c_float(1), ctypes.c_float(0)


def routine(name: str, output: Array, *arguments: object) -> Work:
    """An int is passed as a size_t, and an array as its buffer and offset. The queue and the event are added."""
    converted: list[object] = []
    for argument in arguments:
        if isinstance(argument, Array):
            converted += [ctypes.c_void_p(argument.data.int_ptr), ctypes.c_size_t(0)]
        else:
            converted.append(ctypes.c_size_t(argument) if isinstance(argument, int) else argument)
    converted += [ctypes.pointer(ctypes.c_void_p(queue().int_ptr)), None]

    # The default keeps the arrays alive, since the converted handles do not.
    def enqueue(_arrays: object = arguments) -> Array:
        if status := getattr(LIBRARY, "CLBlast" + name)(*converted):
            raise RuntimeError(f"CLBlast{name} returned {status}")
        return output

    return ArrayWork(enqueue)


def zeros(*shape: int) -> Array:
    return upload(np.zeros(shape, np.float32))


def sgemv(a: np.ndarray, x: np.ndarray) -> Work:
    m, n = a.shape
    y = zeros(m)
    return routine("Sgemv", y, ROW_MAJOR, PLAIN, m, n, ONE, upload(a), n, upload(x), 1, ZERO, y, 1)


def sgemm(a: np.ndarray, b: np.ndarray) -> Work:
    (m, k), n = a.shape, b.shape[1]
    c = zeros(m, n)
    return routine("Sgemm", c, ROW_MAJOR, PLAIN, PLAIN, m, n, k, ONE, upload(a), k, upload(b), n, ZERO, c, n)


def sdot(x: np.ndarray, y: np.ndarray) -> Work:
    dot = zeros(1)
    return routine("Sdot", dot, x.size, dot, upload(x), 1, upload(y), 1)


def transpose(a: np.ndarray) -> Work:
    m, n = a.shape
    b = zeros(n, m)
    return routine("Somatcopy", b, ROW_MAJOR, TRANSPOSED, m, n, ONE, upload(a), n, b, m)
