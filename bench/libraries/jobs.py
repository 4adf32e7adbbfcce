"""The table of jobs. A job runs the function of its name in the module of its library, under hosts/."""
from dataclasses import dataclass

import numpy as np

# Tune the engines on the first set only, so that the second shows what other programs can expect.
SETS = TUNE, JUDGE = "tune", "judge"


@dataclass(frozen=True)
class Job:
    name: str
    set: str
    library: str
    element: str
    shapes: list[tuple[int, ...]]
    # How far results may differ: for integers in steps, and for floats as a fraction of the largest value.
    tolerance: float

    def inputs(self) -> list[np.ndarray]:
        """A random array of each shape, the same in every process. Floats lie in [0, 1)."""
        random = np.random.default_rng(1)
        if np.issubdtype(self.element, np.integer):
            return [random.integers(0, np.iinfo(self.element).max, shape, self.element, endpoint=True)
                    for shape in self.shapes]
        return [random.random(shape, self.element) for shape in self.shapes]


# The sizes give a compiled runtime 1 to 20 ms of work on two cores, which is well above Python's overhead.
JOBS = {job.name: job for job in [
    Job("sgemv", TUNE, "CLBlast", "float32", [(2048, 2048), (2048,)], 1e-5),
    Job("sgemm", TUNE, "CLBlast", "float32", [(384, 384), (384, 384)], 1e-5),
    Job("fft_1d", TUNE, "clFFT", "float32", [(256, 1024, 2)], 1e-5),
    Job("radix_sort", TUNE, "PyOpenCL", "uint16", [(1 << 16,)], 0),
    Job("philox", TUNE, "PyOpenCL", "float32", [(1 << 21,)], 0),
    Job("median", TUNE, "OpenCV", "uint8", [(720, 1280)], 0),
    Job("colour", TUNE, "OpenCV", "uint8", [(1080, 1920, 3)], 1),
    Job("sdot", JUDGE, "CLBlast", "float32", [(1 << 21,), (1 << 21,)], 1e-5),
    Job("transpose", JUDGE, "CLBlast", "float32", [(1536, 1536)], 0),
    Job("fft_2d", JUDGE, "clFFT", "float32", [(512, 512, 2)], 1e-5),
    Job("scan", JUDGE, "PyOpenCL", "uint32", [(1 << 20,)], 0),
    Job("reduction", JUDGE, "PyOpenCL", "int32", [(1 << 21,)], 0),
    Job("sobel", JUDGE, "OpenCV", "uint8", [(720, 1280)], 0),
    Job("resize", JUDGE, "OpenCV", "uint8", [(720, 1280, 3)], 1),
]}
