"""Times jobs of real libraries on ki-emu and on other OpenCL drivers, and compares their results."""
import argparse
import sys
from pathlib import Path

from contenders import CORES, Contender, find_peers, own_contenders
from jobs import JOBS, SETS, Job
from measure import Effort, measure, run_in_foreground
from tables import Rows, print_tables


def names(text: str) -> list[str]:
    return text.split(",")


def count(text: str) -> int:
    if int(text) < 1:
        raise ValueError
    return int(text)


def duration(text: str) -> float:
    if not 0 <= float(text) <= 1e6:
        raise ValueError
    return float(text)


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("tools/dev bench --libraries", description=__doc__,
                                     epilog=f"The jobs are {', '.join(JOBS)}.")
    add = parser.add_argument
    add("--only", type=names, action="extend", default=[], metavar="JOB,...", help="Run only these jobs")
    add("--set", choices=SETS, help="Run only the jobs of this set")
    add("--driver", action="append", default=[], metavar="NAME=PATH",
        help="Another driver's .icd file or library; by default those that are installed")
    add("--build", type=Path, default=Path(__file__).resolve().parents[2] / "build", metavar="FOLDER",
        help="The folder that has our lib/libki-opencl.so")
    add("--skip", type=names, action="extend", default=[], metavar="COLUMN,...",
        help="Leave out these columns, or all other 'drivers'")
    add("--threads", type=count, default=CORES, help="For every contender")
    add("--warm-up", type=duration, default=2, metavar="SECONDS", help="How long a job is repeated before it counts")
    add("--seconds", type=duration, default=0.3, help="How long a job is repeated in a round")
    add("--rounds", type=count, default=3, help="Of these, the best counts")
    add("--timeout", type=duration, default=120, metavar="SECONDS", help="A contender that is this late has hung")
    add("--foreground", metavar="COLUMN",
        help="Only repeat one job on this contender for --warm-up and --seconds, as for a profiler; shows the findings")
    return parser


def check_names(given: list[str], known: list[str], what: str) -> None:
    for name in given:
        if name not in known:
            raise ValueError(f"'{name}' is no {what}; use {', '.join(known)}")


def choose_jobs(options: argparse.Namespace) -> list[Job]:
    check_names(options.only, list(JOBS), "job")
    jobs = [job for job in JOBS.values() if job.name in (options.only or JOBS) and options.set in (None, job.set)]
    if not jobs:
        raise ValueError("none of those jobs is in that set")
    if options.foreground and len(jobs) > 1:
        raise ValueError("--foreground needs --only with one job")
    return jobs


def choose_contenders(options: argparse.Namespace) -> list[Contender]:
    contenders = own_contenders(options.build, options.threads) + find_peers(options.driver, options.threads)
    columns = [contender.name for contender in contenders]
    check_names(options.skip, [*columns, "drivers"], "column")
    if options.foreground:
        check_names([options.foreground], columns, "column")
        contenders = [contenders[columns.index(options.foreground)]]
    contenders = [contender for contender in contenders
                  if contender.name not in options.skip and not (contender.is_peer and "drivers" in options.skip)]
    if not contenders:
        raise ValueError("every column is skipped")
    for contender in contenders:
        if not contender.driver.is_file():
            raise ValueError(f"the driver of '{contender.name}' is no file: {contender.driver}")
    return contenders


def main() -> int:
    parser = make_parser()
    options = parser.parse_args()
    try:
        jobs, contenders = choose_jobs(options), choose_contenders(options)
    except ValueError as error:
        parser.error(str(error))
    effort = Effort(options.warm_up, options.seconds, options.rounds, options.timeout)
    if options.foreground:
        return run_in_foreground(jobs[0], contenders[0], effort)

    rows: Rows = {}
    for number, job in enumerate(jobs, 1):
        print(f"[{number}/{len(jobs)}] {job.name}", file=sys.stderr)
        rows[job.name] = measure(job, contenders, effort)
    print_tables(rows, contenders)
    print(f"Threads: {options.threads}.")
    return int(any(measured.differs or (measured.failure and not contender.is_peer)
                   for row in rows.values() for contender, measured in row.items()))


if __name__ == "__main__":
    sys.exit(main())
