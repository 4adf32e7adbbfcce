"""Image filters, through OpenCV's UMat."""
import threading
from typing import Callable

import cv2
import numpy as np

from . import Work

PATIENCE_SECONDS = 10


class Filter:
    """The Work of a function from a source and a destination, which is None at first, to the destination."""

    def __init__(self, image: np.ndarray, enqueue: Callable[[cv2.UMat, cv2.UMat], cv2.UMat]) -> None:
        if not cv2.ocl.useOpenCL():
            raise RuntimeError("OpenCV finds no OpenCL device")
        self.source = cv2.UMat(image)
        self.output = None
        self.enqueue = enqueue

    def run(self) -> None:
        self.output = self.enqueue(self.source, self.output)
        cv2.ocl.finish()

    def read(self) -> np.ndarray:
        return cv2.UMat.get(self.output)

    def run_afresh(self) -> None:
        """Also proves that kernels make the result, since OpenCV falls back to its CPU code without a word.

        That code must first map the images, so it cannot return while the queue is held up. A filter that waits for
        the queue for another reason, as GaussianBlur does, fails this test too.
        """
        # Imported late, to keep it out of the peak memory.
        import pyopencl as cl

        self.output = cv2.UMat(np.ones_like(self.read()))
        queue = cl.CommandQueue.from_int_ptr(cv2.UMat.queue())
        gate = cl.UserEvent(queue.context)
        cl.enqueue_barrier(queue, wait_for=[gate])
        returned, gave_up = threading.Event(), threading.Event()

        def open_gate() -> None:
            if not returned.wait(PATIENCE_SECONDS):
                gave_up.set()
            gate.set_status(cl.command_execution_status.COMPLETE)

        opener = threading.Thread(target=open_gate)
        opener.start()
        self.output = self.enqueue(self.source, self.output)
        returned.set()
        opener.join()
        cv2.ocl.finish()
        if gave_up.is_set():
            raise RuntimeError("OpenCV waited for its queue, so it may have run its CPU code")


def median(image: np.ndarray) -> Work:
    return Filter(image, lambda source, output: cv2.medianBlur(source, 5, output))


def colour(image: np.ndarray) -> Work:
    return Filter(image, lambda source, output: cv2.cvtColor(source, cv2.COLOR_BGR2YCrCb, output))


def sobel(image: np.ndarray) -> Work:
    return Filter(image, lambda source, output: cv2.Sobel(source, cv2.CV_16S, 1, 0, output, ksize=5))


def resize(image: np.ndarray) -> Work:
    height, width, _ = image.shape
    return Filter(image, lambda source, output: cv2.resize(source, (width * 3 // 4, height * 3 // 4), output))
