"""What a launch has found."""

import html
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Location:
    """A place in a kernel's source. Columns count bytes from 1."""

    file: str
    line: int
    column: int
    label: str


@dataclass(frozen=True)
class Frame:
    """A call in the host's program."""

    file: str
    line: int
    function: str


@dataclass(frozen=True)
class Finding:
    """One cause, which may have occurred many times. The first location is the fault."""

    kind: str
    message: str
    count: int
    locations: Sequence[Location]
    notes: Mapping[str, str]
    variant: str | None
    host_stack: Sequence[Frame]
    report: str = field(repr=False)
    _page: Callable[[], str] | None = field(default=None, repr=False, compare=False)

    def __str__(self) -> str:
        return self.report

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "_page": None}

    def _repr_html_(self) -> str:
        if self._page is None:
            return f"<pre>{html.escape(self.report)}</pre>"
        # The frame keeps the page's style and script apart from the notebook's.
        return (
            '<iframe sandbox="allow-scripts" style="width: 100%; height: 40em; border: 0" '
            f'srcdoc="{html.escape(self._page())}"></iframe>'
        )


def finding_from_json(entry: Mapping[str, Any], page: Callable[[], str] | None = None) -> Finding:
    return Finding(
        entry["kind"],
        entry["message"],
        entry["count"],
        tuple(Location(**place) for place in entry["locations"]),
        entry["notes"],
        entry.get("variant"),
        tuple(Frame(**frame) for frame in entry.get("host_stack", ())),
        entry["text"],
        page,
    )


@dataclass(frozen=True)
class Result:
    """The verdict on a launch, and what the kernel has printed."""

    findings: Sequence[Finding]
    output: str
    suppressed: int

    @property
    def is_clean(self) -> bool:
        return not self.findings

    @property
    def report(self) -> str:
        return "\n".join(finding.report for finding in self.findings)

    def _repr_html_(self) -> str:
        return "".join(finding._repr_html_() for finding in self.findings) or "<p>clean</p>"


class FindingsError(Exception):
    """A launch has findings. The message is their report."""

    def __init__(self, result: Result) -> None:
        super().__init__(result)
        self.result = result
        self.findings = result.findings

    def __str__(self) -> str:
        return "\n" + self.result.report


class Stopped(TimeoutError):
    """A launch did not finish. The message says where its items were, and what was found until then."""
