"""Prints the measurements as Markdown."""
from statistics import geometric_mean
from typing import Callable

from contenders import Contender
from jobs import JOBS, SETS
from results import Measurement, Row

# By the name of the job.
Rows = dict[str, Row]


def print_table(caption: str, heads: list[str], lines: list[list[str]], left: set[str]) -> None:
    """The columns with the heads in `left` hold words, and the others figures."""
    print(caption, end="\n\n")
    for cells in [heads, ["---" if head in left else "---:" for head in heads], *lines]:
        print("|", " | ".join(cells + [""] * (len(heads) - len(cells))), "|")
    print()


def cell(measurement: Measurement, figure: str) -> str:
    return measurement.failure or figure + (" (differs)" if measurement.differs else "")


def speed(row: Row, contender: Contender) -> float | None:
    """As a ratio to the fastest peer that did the job."""
    peers = [measured.steady_seconds for peer, measured in row.items() if peer.is_peer and not measured.failure]
    return min(peers) / row[contender].steady_seconds if peers and not row[contender].failure else None


def findings(row: Row) -> str:
    """Each kind, under the first column that reported it."""
    seen: set[str] = set()
    parts = []
    for contender, measurement in row.items():
        if kinds := [kind for kind in measurement.findings if kind not in seen]:
            parts.append(f"{contender.name}: {', '.join(kinds)}")
            seen.update(kinds)
    return "; ".join(parts)


def print_steady(rows: Rows, contenders: list[Contender]) -> None:
    own = [contender for contender in contenders if not contender.is_peer]
    speeds = [{name: ratio for name, row in rows.items() if (ratio := speed(row, contender))} for contender in own]
    lines = [[name, JOBS[name].library, JOBS[name].set, f"{JOBS[name].tolerance:g}",
              *(cell(measured, f"{1e3 * measured.steady_seconds:.2f}") for measured in row.values()),
              *(f"{column[name]:.3f}" if name in column else "" for column in speeds), findings(row)]
             for name, row in rows.items()]

    def summarise(title: str, chosen: str, summary: Callable[[dict[str, float]], str]) -> None:
        columns = [{name: ratio for name, ratio in column.items() if chosen in ("all", JOBS[name].set)}
                   for column in speeds]
        if any(columns):
            lines.append([f"**{title}**", "", chosen, "", *[""] * len(contenders),
                          *(f"**{summary(column)}**" if column else "" for column in columns)])

    for chosen in [*SETS, "all"]:
        summarise("geometric mean", chosen, lambda column: f"{geometric_mean(column.values()):.3f}")
    summarise("worst", "all", lambda column: "{:.3f} {}".format(*min(zip(column.values(), column))))
    print_table("Steady time in ms, and ki-emu's speed as a ratio to the faster peer: above 1, ki-emu is faster.\n"
                "Integers may differ by the tolerance, and floats by that fraction of the largest value.",
                ["Job", "Library", "Set", "Tolerance", *(contender.name for contender in contenders),
                 *(f"Speed, {contender.name}" for contender in own), "Findings"],
                lines, left={"Job", "Library", "Set", "Findings"})


def print_figure(caption: str, rows: Rows, contenders: list[Contender], figure: Callable[[Measurement], float],
                 digits: int) -> None:
    lines = [[name, *(cell(measured, f"{figure(measured):.{digits}f}") for measured in row.values())]
             for name, row in rows.items()]
    # Means are only comparable over the same jobs.
    if whole := [row for row in rows.values() if not any(measured.failure for measured in row.values())]:
        lines.append(["**geometric mean**" + (f" of {len(whole)}" if len(whole) < len(rows) else ""),
                      *(f"**{geometric_mean(figure(row[contender]) for row in whole):.{digits}f}**"
                        for contender in contenders)])
    print_table(caption, ["Job", *(contender.name for contender in contenders)], lines, left={"Job"})


def print_tables(rows: Rows, contenders: list[Contender]) -> None:
    print_steady(rows, contenders)
    print_figure("Seconds from loading the driver to the first result, with empty caches.",
                 rows, contenders, lambda measured: measured.first_seconds, digits=3)
    print_figure("Peak resident memory in MB, with Python and the library. A compiler that runs as another process, "
                 "as ki-compile does, is not counted.",
                 rows, contenders, lambda measured: measured.peak_bytes / 1e6, digits=0)
