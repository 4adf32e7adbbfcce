"""Fourier transforms, through clFFT's binding gpyfft. The last axis of an input holds real and imaginary parts."""
import numpy as np
from gpyfft.fft import FFT
from pyopencl.array import Array, empty_like

from . import Work
from .arrays import ArrayWork, context, queue, upload


def transform(parts: np.ndarray, axes: tuple[int, ...]) -> Work:
    # Without a mean of 0, one large term would loosen the tolerance for all the others.
    signal = upload((parts - 0.5).view(np.complex64)[..., 0])
    spectrum = empty_like(signal)
    plan = FFT(context(), queue(), signal, spectrum, axes)

    def enqueue() -> Array:
        plan.enqueue()
        return spectrum

    return ArrayWork(enqueue)


def fft_1d(rows: np.ndarray) -> Work:
    return transform(rows, axes=(1,))


def fft_2d(plane: np.ndarray) -> Work:
    return transform(plane, axes=(1, 0))
