"""What the libraries that work on PyOpenCL's arrays share."""
import functools
from typing import Callable

import numpy as np
import pyopencl as cl
from pyopencl.array import Array, to_device


@functools.cache
def context() -> cl.Context:
    """Kept apart from the queue, because on Intel's runtime a queue does not keep its context alive."""
    return cl.Context(cl.get_platforms()[0].get_devices()[:1])


@functools.cache
def queue() -> cl.CommandQueue:
    return cl.CommandQueue(context())


def upload(values: np.ndarray) -> Array:
    return to_device(queue(), values)


class ArrayWork:
    """The Work of a function that enqueues the job and returns its output."""

    def __init__(self, enqueue: Callable[[], Array]) -> None:
        self.enqueue = enqueue

    def run(self) -> None:
        self.output = self.enqueue()
        queue().finish()

    def read(self) -> np.ndarray:
        return self.output.get()

    def run_afresh(self) -> None:
        self.output.set(np.ones(self.output.shape, self.output.dtype))
        self.run()
