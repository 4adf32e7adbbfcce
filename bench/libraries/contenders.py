"""The drivers that are timed, and the environment that selects each."""
import os
from dataclasses import dataclass
from pathlib import Path

CORES = len(os.sched_getaffinity(0))


@dataclass(frozen=True)
class Contender:
    name: str
    driver: Path
    threads: int
    # The value of --check for ki-emu, and None for a peer.
    checks: str | None = None

    @property
    def is_peer(self) -> bool:
        return self.checks is None

    def environment(self, caches: Path) -> dict[str, str]:
        variables = dict(os.environ, OCL_ICD_VENDORS=str(self.driver), OPENCV_OPENCL_DEVICE=":GPU|CPU:0")
        # PyOpenCL keeps its caches under XDG_CACHE_HOME.
        for name in ["KI_EMU_CACHE_DIR", "POCL_CACHE_DIR", "OPENCV_OPENCL_CACHE_DIR", "XDG_CACHE_HOME"]:
            variables[name] = str(caches)
        for name in ["POCL_CPU_MAX_CU_COUNT", "POCL_MAX_PTHREAD_COUNT", "OCLGRIND_NUM_THREADS", "DPCPP_CPU_NUM_CUS"]:
            variables[name] = str(self.threads)
        # The idle threads of NumPy's BLAS would spin beside the driver's.
        variables["OPENBLAS_NUM_THREADS"] = "1"
        if self.checks is None:
            variables["LD_LIBRARY_PATH"] = self.library_path()
            return variables
        variables["KI_EMU_CHECK"] = self.checks
        # A number that is given holds for brief launches too, which is not how users run it.
        if self.threads != CORES:
            variables["KI_EMU_THREADS"] = str(self.threads)
        return variables

    def library_path(self) -> str:
        """A driver may bring newer builds of libraries that the hosts link too, in its folder or the one above."""
        library = Path(self.driver.read_text().strip()) if self.driver.suffix == ".icd" else self.driver
        folders = [str(folder) for folder in library.parents[:2]] if library.is_absolute() else []
        return ":".join(filter(None, [*folders, os.environ.get("LD_LIBRARY_PATH")]))


def own_contenders(build: Path, threads: int) -> list[Contender]:
    driver = build.resolve() / "lib/libki-opencl.so"
    return [Contender("basic", driver, threads, "basic"), Contender("all-checks", driver, threads, "all")]


def find_peers(drivers: list[str], threads: int) -> list[Contender]:
    """Those that are given as NAME=PATH, or else those that are installed."""
    paths = {name: Path(path).absolute() for name, _, path in (given.partition("=") for given in drivers)}
    paths = paths or {path.stem: path for path in sorted(Path("/etc/OpenCL/vendors").glob("*.icd"))}
    return [Contender(name, path, threads) for name, path in paths.items()]
