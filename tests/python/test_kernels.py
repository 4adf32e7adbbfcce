import pickle
import signal
import threading
from pathlib import Path

import numpy
import pytest

import ki_emu

EXAMPLES = Path(__file__).parents[2] / "examples"
SCALE = "kernel void scale(global float *x, float by) { x[get_global_id(0)] *= by * FACTOR; }"
ENDLESS = "kernel void k() { for (ulong n = 0; n != 1; n += 2) {} }"


def scale(**options):
    return ki_emu.compile(SCALE, defines={"FACTOR": 2}, **options)


def test_a_kernel_works_in_the_arrays_own_memory():
    whole = numpy.arange(6, dtype="f4")
    scale()(whole[1:5], 1.5, global_size=4)
    assert whole.tolist() == [0, 3, 6, 9, 12, 5]


def test_a_file_keeps_the_sizes_of_its_comment_until_others_are_given():
    kernel = ki_emu.load(EXAMPLES / "reduce.cl")
    sums, values = numpy.zeros(4, "i4"), numpy.arange(250, dtype="i4")
    kernel(sums, values, 250)
    assert sums.tolist() == [2016, 6112, 10208, 12789]
    kernel(sums, values, 3, groups=1, group_size=64)
    assert sums.tolist() == [3, 6112, 10208, 12789]


def test_vectors_structs_local_memory_and_printing(capsys):
    kernel = ki_emu.compile("""
        typedef struct { char tag; int amount; } Entry;
        kernel void k(global Entry *entries, global float2 *z, float2 shift, Entry given, local int *tile,
                      global int *none) {
            tile[1] = given.amount;
            entries[1].amount = tile[1] + entries[0].tag + (none == 0);
            z[0] += shift;
            printf("%d\\n", given.tag);
        }""")
    entries = numpy.array([(5, 0), (0, 0)], numpy.dtype([("tag", "i1"), ("amount", "i4")], align=True))
    z = numpy.array([1 + 2j], "c8")
    kernel(entries, z, numpy.complex64(0.5j), (True, numpy.int32(30)), ki_emu.Local(2), None, group_size=1)
    assert (entries["amount"][1], z[0], capsys.readouterr().out) == (36, 1 + 2.5j, "1\n")


def test_cuda_and_views_of_cpp():
    out = numpy.zeros(2, "i4")
    ki_emu.compile(
        "__global__ void k(int *out) { extern __shared__ int s[]; s[threadIdx.x] = 7; out[threadIdx.x] = 7; }",
        language="cuda",
    )(out, groups=1, group_size=2, shared_memory=8)
    assert out.tolist() == [7, 7]
    matrix = numpy.zeros((2, 3), "i4")
    ki_emu.compile("#include <ki/ki.hpp>\nvoid k(ki::view<int, 2> m) { m(2, 0) = 1; }", "k", language="c++")(
        matrix, group_size=1
    )
    assert matrix.tolist() == [[0, 0, 1], [0, 0, 0]]


def test_findings_are_objects_or_an_exception():
    guarded = numpy.ones(5, "f4")
    (finding,) = scale().check(guarded[:4], 1, global_size=5).findings[:1]
    assert (finding.kind, finding.locations[0].line, guarded[4]) == ("out-of-bounds", 1, 1)
    with pytest.raises(ki_emu.FindingsError, match=r"error\[out-of-bounds\].* 'x', which has 4 elements") as raised:
        scale()(guarded[:4], 1, global_size=5)
    assert pickle.loads(pickle.dumps(raised.value)).findings[0] == finding
    assert scale(suppress=["out-of-bounds"]).check(guarded[:4], 1, global_size=5).suppressed > 0


def test_a_read_only_array_is_never_written():
    data = bytes(numpy.ones(2, "f4"))
    result = scale().check(numpy.frombuffer(data, "f4"), 3, global_size=2)
    assert [finding.kind for finding in result.findings] == ["read-only-write"]
    assert numpy.frombuffer(data, "f4").tolist() == [1, 1]


def test_overlapping_arrays_race():
    kernel = ki_emu.compile("kernel void k(global int *a, global int *b) { int i = get_global_id(0); a[i] = b[i]; }")
    data = numpy.arange(9, dtype="i4")
    assert [finding.kind for finding in kernel.check(data[1:], data, global_size=8).findings] == ["data-race"]


def test_a_notebook_gets_the_picture():
    def shown(**options):
        kernel = ki_emu.load(EXAMPLES / "early_return.cl", **options)
        return kernel.check(numpy.zeros(13, "i4"), 13)._repr_html_()

    with_picture = shown(pictures=True)
    assert with_picture.startswith("<iframe sandbox=") and "<script" not in with_picture
    assert len(with_picture) > len(shown(pictures=False))


@pytest.mark.parametrize(
    "array, error, words",
    [
        (numpy.zeros(4), ki_emu.BadInput, "'global float \\*x': its dtype is float64"),
        (numpy.zeros(8, "f4")[::2], ki_emu.BadInput, "without gaps"),
        (numpy.zeros(4, ">f4"), ki_emu.BadInput, "byte order"),
        (numpy.zeros(17, "u1")[1:].view("f4"), ki_emu.BadInput, "not aligned"),
        ([1.0, 2.0], TypeError, "not a list"),
    ],
)
def test_an_array_that_would_need_a_copy_is_refused(array, error, words):
    with pytest.raises(error, match=words):
        scale()(array, 1, global_size=1)


def test_mistakes_are_named():
    with pytest.raises(ki_emu.BadInput, match="undeclared identifier 'FACTOR'"):
        ki_emu.compile(SCALE)
    with pytest.raises(ki_emu.BadInput, match="'--chek' is no option"):
        scale(chek="basic")
    with pytest.raises(TypeError, match="takes 2 arguments, not 1"):
        scale()(None)
    with pytest.raises(TypeError, match="not 'size'"):
        scale()(None, 1, size=1)
    with pytest.raises(ki_emu.BadInput, match="last axis must have 4 values"):
        ki_emu.compile("kernel void k(global float3 *v) {}")(numpy.zeros((4, 3), "f4"))


def test_an_endless_launch_ends_by_time_out_or_ctrl_c():
    with pytest.raises(ki_emu.Stopped, match="timed out"):
        ki_emu.compile(ENDLESS, timeout=0.1)(group_size=1)
    kernel = ki_emu.compile(ENDLESS)
    with pytest.raises(KeyboardInterrupt):
        threading.Timer(0.2, signal.raise_signal, [signal.SIGINT]).start()
        kernel(group_size=1)
