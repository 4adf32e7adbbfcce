"""`pytest --ki-emu`: runs a suite on the emulator's OpenCL driver, and fails each test that has findings."""

import ctypes
import json
import os
import tempfile
from collections.abc import Generator, Iterable
from pathlib import Path
from typing import Any

import pytest

from .findings import Finding, finding_from_json
from .lib import _core

_Receiver = ctypes.CFUNCTYPE(None, ctypes.c_char_p)


class _Driver:
    """Makes ki-emu the only OpenCL platform of this process and of its children."""

    def __init__(self) -> None:
        self._folder = tempfile.TemporaryDirectory(prefix="ki-emu-")
        (Path(self._folder.name) / "ki-emu.icd").write_bytes(_core.driver() + b"\n")
        os.environ["OCL_ICD_VENDORS"] = os.environ[_core.results_variable] = self._folder.name
        # These name platforms that are now out of sight.
        for name in ("OCL_ICD_FILENAMES", "PYOPENCL_CTX", "PYOPENCL_TEST"):
            os.environ.pop(name, None)
        # The driver has a cache of its own.
        os.environ.setdefault("PYOPENCL_NO_CACHE", "1")
        self._library = ctypes.CDLL(os.fsdecode(_core.driver()))

    def take(self) -> tuple[list[Finding], list[str]]:
        """Returns the findings since the last call, and why launches did not finish."""
        replies: list[bytes] = []
        self._library.clTakeFindingsKI(_Receiver(replies.append))
        verdict = json.loads(replies[0])
        errors = [*verdict["stops"], verdict["error"]] if "error" in verdict else []
        return [finding_from_json(each) for each in verdict["findings"]], errors


def _kinds(item: pytest.Item, key: str) -> set[str]:
    given = (marker.kwargs.get(key, ()) for marker in item.iter_markers("ki_emu"))
    return {kind for kinds in given for kind in ([kinds] if isinstance(kinds, str) else kinds)}


def _names(finding: Finding) -> set[str]:
    return {finding.kind, f"{finding.kind}:{finding.variant}"}


def _fail(report: pytest.TestReport | pytest.CollectReport, problems: Iterable[str]) -> None:
    text = "\n".join(problems)
    if not text:
        return
    if report.failed:
        report.sections.append(("ki-emu", text))
        return
    report.outcome = "failed"
    report.longrepr = text
    # A failure that the test expects of itself excuses no finding.
    vars(report).pop("wasxfail", None)


class _Judge:
    def __init__(self) -> None:
        self._driver = _Driver()
        self._pending: tuple[list[Finding], list[str]] = ([], [])

    @pytest.hookimpl(hookwrapper=True)
    def pytest_make_collect_report(self) -> Generator[None, Any, None]:
        report = (yield).get_result()
        findings, errors = self._driver.take()
        _fail(report, [*map(str, findings), *errors])

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self, item: pytest.Item) -> Generator[None, Any, None]:
        report = (yield).get_result()
        findings, errors = self._driver.take()
        findings, errors = self._pending[0] + findings, self._pending[1] + errors
        # What a fixture has launched counts for the test.
        is_deferred = report.when == "setup" and report.passed
        self._pending = (findings, errors) if is_deferred else ([], [])
        if is_deferred:
            return
        expected = _kinds(item, "expect")
        allowed = expected | _kinds(item, "accept")
        missing = expected.difference(*map(_names, findings)) if report.when == "call" and not report.skipped else ()
        _fail(
            report,
            [
                *(str(finding) for finding in findings if not _names(finding) & allowed),
                *errors,
                *(f"ki-emu found no {kind}, which the test expects" for kind in sorted(missing)),
            ],
        )


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--ki-emu", action="store_true", help="run OpenCL on ki-emu, and fail the tests with findings")


def _start(config: pytest.Config) -> None:
    if not config.pluginmanager.has_plugin("ki-emu-judge"):
        config.pluginmanager.register(_Judge(), "ki-emu-judge")


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> None:
    # The loader looks for platforms once, and a conftest.py may ask for them.
    if early_config.known_args_namespace.ki_emu:
        _start(early_config)


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "ki_emu(accept=KINDS, expect=KINDS): findings that may occur, or must")
    if config.getoption("ki_emu"):
        _start(config)
