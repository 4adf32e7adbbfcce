"""Times one job on all contenders, each in a process of its own."""
import contextlib
import json
import math
import os
import select
import signal
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from contenders import Contender
from jobs import Job
from results import Measurement, Row, compare

WORKER = [sys.executable, str(Path(__file__).with_name("worker.py"))]


@dataclass(frozen=True)
class Effort:
    warm_up: float
    seconds: float
    rounds: int
    timeout: float


class Worker:
    """A running worker.py. It is stopped between its turns, so that its background work takes no time from others."""

    def __init__(self, job: Job, contender: Contender, folder: Path, timeout: float) -> None:
        self.title = f"{job.name} on {contender.name}"
        self.folder = folder
        self.timeout = timeout
        self.measurement = Measurement()
        environment = contender.environment(folder) | {"KI_EMU_JSON": str(folder / "findings.json")}
        with open(folder / "log", "w") as log:
            self.process = subprocess.Popen([*WORKER, job.name, str(folder)], env=environment, process_group=0,
                                            stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=log, bufsize=0)

    def ask(self, request: str = "", seconds: float = 0) -> float:
        """Gives the worker a turn that should take about that long. Without a request, awaits the first answer."""
        assert self.process.stdin and self.process.stdout
        if self.measurement.failure:
            return math.nan
        self.send_signal(signal.SIGCONT)
        if request:
            with contextlib.suppress(BrokenPipeError):
                self.process.stdin.write(f"{request}\n".encode())
        if not select.select([self.process.stdout], [], [], seconds + self.timeout)[0]:
            return self.fail("hung")
        if not (answer := self.process.stdout.readline()):
            return self.fail("crashed" if self.wait() < 0 else "failed")
        self.send_signal(signal.SIGSTOP)
        return float(answer)

    def repeat(self, seconds: float) -> float:
        return self.ask(str(seconds), seconds)

    def finish(self) -> None:
        assert self.process.stdin
        self.measurement.peak_bytes = self.ask("finish")
        if self.measurement.failure:
            return
        self.measurement.results = [np.load(self.folder / name) for name in ["first.npy", "last.npy"]]
        # The driver writes its findings at exit.
        self.process.stdin.close()
        self.send_signal(signal.SIGCONT)
        if self.wait() < 0:
            self.fail("crashed at exit")
        elif (report := self.folder / "findings.json").exists():
            self.measurement.findings = sorted({":".join(filter(None, [found["kind"], found.get("variant")]))
                                                for found in json.loads(report.read_text())["findings"]})

    def wait(self) -> int:
        with contextlib.suppress(subprocess.TimeoutExpired):
            self.process.wait(self.timeout)
        self.kill()
        return self.process.returncode

    def fail(self, how: str) -> float:
        self.kill()
        self.measurement.failure = how
        last_lines = (self.folder / "log").read_text(errors="replace").splitlines()[-30:]
        print(f"{self.title} {how}", *last_lines, sep="\n    ", file=sys.stderr)
        return math.nan

    def send_signal(self, number: int) -> None:
        """The group includes any compiler that the driver has started."""
        if self.process.returncode is None:
            os.killpg(self.process.pid, number)

    def kill(self) -> None:
        self.send_signal(signal.SIGKILL)
        self.process.wait()


def measure(job: Job, contenders: list[Contender], effort: Effort) -> Row:
    workers: list[Worker] = []
    with contextlib.ExitStack() as stack:
        for contender in contenders:
            worker = Worker(job, contender, Path(stack.enter_context(tempfile.TemporaryDirectory())), effort.timeout)
            stack.callback(worker.kill)
            workers.append(worker)
            worker.measurement.first_seconds = worker.ask()
            worker.repeat(effort.warm_up)
        for worker in workers * effort.rounds:
            worker.measurement.steady_seconds = min(worker.measurement.steady_seconds, worker.repeat(effort.seconds))
        for worker in workers:
            worker.finish()
    row = {contender: worker.measurement for contender, worker in zip(contenders, workers)}
    compare(job, row)
    return row


def run_in_foreground(job: Job, contender: Contender, effort: Effort) -> int:
    with tempfile.TemporaryDirectory() as caches:
        return subprocess.call([*WORKER, job.name, str(effort.warm_up), str(effort.seconds)],
                               env=contender.environment(Path(caches)))
