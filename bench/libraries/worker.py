"""Runs one job on the driver that the environment names.

`worker.py JOB FOLDER` answers with a line for the first result, and one for each request on its standard input.
`worker.py JOB WARM-UP SECONDS` runs by itself, and prints its figures for people.
"""
import importlib
import os
import re
import statistics
import sys
import time
from pathlib import Path

import numpy as np

from hosts import Work
from jobs import JOBS, Job


def start(job: Job) -> tuple[Work, np.ndarray, float]:
    """The time covers loading the driver, compiling and the transfers, but not Python's imports."""
    prepare = getattr(importlib.import_module("hosts." + job.library.lower()), job.name)
    inputs = job.inputs()
    began = time.perf_counter()
    work: Work = prepare(*inputs)
    work.run()
    result = work.read()
    return work, result, time.perf_counter() - began


def median_time(work: Work, seconds: float) -> float:
    times: list[float] = []
    end = time.perf_counter() + seconds
    while not times or time.perf_counter() < end:
        began = time.perf_counter()
        work.run()
        times.append(time.perf_counter() - began)
    return statistics.median(times)


def peak_bytes() -> int:
    # The figure of getrusage would include the memory of the process that started this one.
    return 1024 * int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0])


def serve(job: Job, folder: Path) -> None:
    # Libraries print to the standard output too.
    answers = os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(2, 1)
    work, result, seconds = start(job)
    np.save(folder / "first.npy", result)
    print(seconds, file=answers)
    for request in sys.stdin:
        if request != "finish\n":
            print(median_time(work, float(request)), file=answers)
            continue
        peak = peak_bytes()
        # Other code may run once a kernel is hot, so the last result counts as well as the first.
        work.run_afresh()
        np.save(folder / "last.npy", work.read())
        print(peak, file=answers)


def show(job: Job, warm_up: float, seconds: float) -> None:
    work, _, first = start(job)
    print(f"{job.name}: the first result took {first:.3f} s", flush=True)
    median_time(work, warm_up)
    print(f"{job.name}: {1e3 * median_time(work, seconds):.3f} ms, with a peak of {peak_bytes() / 1e6:.0f} MB")


if __name__ == "__main__":
    if len(sys.argv) == 3:
        serve(JOBS[sys.argv[1]], Path(sys.argv[2]))
    else:
        show(JOBS[sys.argv[1]], float(sys.argv[2]), float(sys.argv[3]))
