import os
import re
import subprocess
import sys

import pytest

HELPER = '''
import numpy
import pyopencl as cl

context = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(context)
program = cl.Program(context, """
    kernel void own(global int *a) { a[get_global_id(0)] = 1; }
    kernel void racy(global int *a) { a[0] = get_global_id(0); }
    kernel void same(global int *a) { a[0] = 1; }""").build()


def launch(name):
    result = numpy.zeros(4, "i4")
    buffer = cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=result)
    cl.Kernel(program, name)(queue, (4,), (4,), buffer)
    cl.enqueue_copy(queue, result, buffer)
    return result
'''


def run_suite(folder, suite, *options):
    (folder / "helper.py").write_text(HELPER)
    (folder / "conftest.py").write_text("import helper")
    (folder / "test_suite.py").write_text("import subprocess, sys, pytest\nfrom helper import launch\n" + suite)
    plugins = ["-p", "ki_emu.pytest_plugin", "-p", "xdist.plugin"]
    environment = {**os.environ, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "XDG_CACHE_HOME": str(folder)}
    command = [sys.executable, "-m", "pytest", "--ki-emu", "-rfE", "--show-capture=no", *plugins, *options]
    ended = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    assert "cannot write" not in ended.stderr
    return sorted(re.findall(r"^(?:FAILED|ERROR) test_suite.py(?:::)?(\w*)", ended.stdout, re.M)), ended.stdout


@pytest.mark.parametrize("options", [(), ("-n", "2")])
def test_only_the_racy_test_fails(tmp_path, options):
    suite = """
def test_before(): assert launch("own").sum() == 4
def test_racy(): launch("racy")
def test_after(): assert launch("own").sum() == 4
"""
    failed, output = run_suite(tmp_path, suite, *options)
    assert failed == ["test_racy"], output
    assert "1 failed, 2 passed" in output and "error[data-race]" in output and "helper.py:9" in output


def test_markers_fixtures_children_and_repeated_causes(tmp_path):
    suite = """
@pytest.fixture
def raced(): launch("racy")
def test_first(): launch("racy")
def test_same_cause_again(): launch("racy")
def test_fixture(raced): pass
def test_minor(): launch("same")
def test_child(): subprocess.run([sys.executable, "-c", "import helper; helper.launch('racy')"], check=True)
@pytest.mark.xfail
def test_expected_to_fail(): launch("racy"); assert False
@pytest.mark.ki_emu(accept="data-race:same-value")
def test_accepted(): launch("same")
@pytest.mark.ki_emu(accept="data-race:same-value")
def test_other_variant(): launch("racy")
@pytest.mark.ki_emu(expect=["data-race"])
def test_expected(): launch("racy")
@pytest.mark.ki_emu(expect="data-race")
def test_not_found(): launch("own")
"""
    failed, output = run_suite(tmp_path, suite)
    names = "child expected_to_fail first fixture minor not_found other_variant same_cause_again"
    assert failed == ["test_" + name for name in names.split()], output
    assert "ki-emu found no data-race, which the test expects" in output


def test_a_finding_on_import_is_an_error_of_that_file(tmp_path):
    failed, output = run_suite(tmp_path, "launch('racy')\ndef test_nothing(): pass")
    assert failed == [""] and "error[data-race]" in output
