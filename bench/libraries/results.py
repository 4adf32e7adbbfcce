"""What is known about a job on each contender, and the comparison of their results."""
import math
import sys
from dataclasses import dataclass, field

import numpy as np

from contenders import Contender
from jobs import Job


@dataclass
class Measurement:
    first_seconds: float = math.nan
    steady_seconds: float = math.inf
    peak_bytes: float = math.nan
    # The first result and the last.
    results: list[np.ndarray] = field(default_factory=list)
    # The kinds that ki-emu reported.
    findings: list[str] = field(default_factory=list)
    # With a failure, the figures mean nothing.
    failure: str = ""
    differs: bool = False


Row = dict[Contender, Measurement]


def difference(result: np.ndarray, reference: np.ndarray) -> float:
    """In the unit of Job.tolerance. A NaN in either makes it NaN."""
    if result.shape != reference.shape:
        return math.inf
    if np.issubdtype(reference.dtype, np.integer):
        return float(np.max(np.maximum(result, reference).astype(np.int64) - np.minimum(result, reference)))
    return float(np.max(np.abs(result - reference)) / np.max(np.abs(reference)))


def compare(job: Job, row: Row) -> None:
    """Marks each contender that differs from the reference, which is a peer if any has a result.

    Where ki-emu and one peer agree, another peer that differs is wrong. That counts like a crash of that peer.
    """
    first = {contender: measured.results[0] for contender, measured in row.items() if measured.results}
    if not first:
        return
    confirmed = [peer for peer in first for own in first
                 if peer.is_peer and not own.is_peer and difference(first[own], first[peer]) <= job.tolerance]
    reference = (confirmed or list(first))[-1]
    for contender, measured in row.items():
        for which, result in zip(["first", "last"], measured.results):
            if (amount := difference(result, first[reference])) <= job.tolerance:
                continue
            print(f"{job.name}: the {which} result on {contender.name} differs by {amount:.3g} from the first on "
                  f"{reference.name}; the tolerance is {job.tolerance:g}", file=sys.stderr)
            if confirmed and contender.is_peer:
                measured.failure = "wrong result"
            else:
                measured.differs = True
