"""A module for each library. A job's function takes its inputs, puts them on the device, and returns the Work."""
from typing import Protocol

import numpy as np


class Work(Protocol):
    def run(self) -> None:
        """Does the job once, and waits for it. Every run gives the same result."""

    def read(self) -> np.ndarray:
        """Fetches the result of the last run."""

    def run_afresh(self) -> None:
        """Spoils the output and runs again, so that an earlier result cannot pass for a new one."""
