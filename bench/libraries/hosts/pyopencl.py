"""PyOpenCL's own algorithms: sort, scan, reduction and random numbers."""
import numpy as np
from pyopencl.algorithm import RadixSort
from pyopencl.array import Array, empty_like, sum as sum_of
from pyopencl.clrandom import PhiloxGenerator
from pyopencl.scan import InclusiveScanKernel

from . import Work
from .arrays import ArrayWork, context, queue, upload


def radix_sort(keys: np.ndarray) -> Work:
    unsorted = upload(keys.astype(np.int32))
    sort = RadixSort(context(), "int *keys", key_expr="keys[i]", sort_arg_names=["keys"])
    return ArrayWork(lambda: sort(unsorted, key_bits=8 * keys.itemsize)[0][0])


def scan(values: np.ndarray) -> Work:
    terms = upload(values)
    sums = empty_like(terms)
    add_up = InclusiveScanKernel(context(), values.dtype, "a + b", neutral="0")
    return ArrayWork(lambda: add_up(terms, sums))


def reduction(values: np.ndarray) -> Work:
    terms = upload(values)
    return ArrayWork(lambda: sum_of(terms, dtype=np.dtype(np.int64)))


def philox(like: np.ndarray) -> Work:
    numbers = Array(queue(), like.shape, like.dtype)
    generator = PhiloxGenerator(context(), seed=1)
    start = list(generator.counter)

    def enqueue() -> Array:
        generator.counter = list(start)
        generator.fill_uniform(numbers)
        return numbers

    return ArrayWork(enqueue)
