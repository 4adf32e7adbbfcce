#!/usr/bin/env python3
"""A back end for `ki-emu conform --backend exec:examples/adapter.py`: C, with a thread for each work-item.

docs/conformance.md describes the protocol. To test a back end of your own, replace the prelude, build() and launch().
"""
import ctypes
import itertools
import json
import math
import string
import subprocess
import sys
import tempfile
import threading
from typing import Any

MAX_GROUP_SIZE = 128
TYPES = "".join(f"typedef int{n}_t i{n}; typedef uint{n}_t u{n};\n" for n in (8, 16, 32, 64))
QUERIES = "".join(f"#define {name}(d) where[{3 * row} + (d)]\n"
                  for row, name in enumerate(["LOCAL_ID", "GROUP_ID", "LOCAL_SIZE", "NUM_GROUPS"]))
ATOMICS = "".join(f"#define ATOMIC_{name.upper()}(p, v) __sync_fetch_and_{name}(p, v)\n"
                  for name in ["add", "sub", "and", "or", "xor"])
PRELUDE = "".join(f"#include <{name}.h>\n" for name in ["pthread", "stdbool", "stdint", "tgmath"]) + TYPES + """
typedef float f32; typedef double f64;
static _Thread_local const u32 *where;
static pthread_barrier_t meeting;
void begin(u32 items) { pthread_barrier_init(&meeting, 0, items); }
void enter(const u32 *ids_and_sizes) { where = ids_and_sizes; }
#define KERNEL void
#define FUNCTION static
#define GLOBAL
#define LOCAL
#define LOCAL_ARRAY(type, name, count) static type name[count]
#define GLOBAL_ID(d) (GROUP_ID(d) * LOCAL_SIZE(d) + LOCAL_ID(d))
#define GLOBAL_SIZE(d) (NUM_GROUPS(d) * LOCAL_SIZE(d))
#define BARRIER() pthread_barrier_wait(&meeting)
#define ATOMIC_EXCHANGE(p, v) __atomic_exchange_n(p, v, __ATOMIC_SEQ_CST)
#define ATOMIC_CAS(p, expected, v) __sync_val_compare_and_swap(p, expected, v)
#define KEEP(p, v, is) ({ T old = ATOMIC_OR(p, 0); while ((v) is old && ATOMIC_CAS(p, old, v) != old) \\
    old = ATOMIC_OR(p, 0); old; })
#define ATOMIC_MIN(p, v) KEEP(p, v, <)
#define ATOMIC_MAX(p, v) KEEP(p, v, >)
""" + QUERIES + ATOMICS


def build(source: str) -> ctypes.CDLL:
    parameters = source.split("KERNEL k(")[1].split(") {")[0].split(", ")
    # C passes floats and integers differently, so a wrapper takes a pointer to each argument.
    arguments = ", ".join(f"*({text.rstrip(string.ascii_letters)} *)a[{i}]" for i, text in enumerate(parameters))
    with tempfile.TemporaryDirectory() as folder:
        built = subprocess.run(["cc", "-O1", "-w", "-shared", "-fPIC", "-o", f"{folder}/k.so", "-x", "c", "-", "-lm"],
                               input=source + f"void call(void **a) {{ k({arguments}); }}\n",
                               text=True, capture_output=True)
        if built.returncode != 0:
            raise ValueError(built.stderr)
        return ctypes.CDLL(f"{folder}/k.so")


def launch(library: ctypes.CDLL, buffers: dict[int, Any], request: dict[str, Any]) -> None:
    size = request["group_size"]
    if len(size) > 3 or not 0 < math.prod(size) <= MAX_GROUP_SIZE:
        raise ValueError(f"a group of {size} is not possible")
    groups = request.get("groups") or [-(-items // each) for items, each in zip(request["ndrange"], size)]
    size, groups = (size + [1, 1])[:3], (groups + [1, 1])[:3]
    values = [ctypes.c_void_p(ctypes.addressof(buffers[given["buffer"]])) if "buffer" in given
              else ctypes.create_string_buffer(bytes.fromhex(given["value"])) for given in request["arguments"]]
    arguments = (ctypes.c_void_p * len(values))(*map(ctypes.addressof, values))
    group_is_done = threading.Barrier(math.prod(size))

    def work_item(*local_id: int) -> None:
        for group_id in itertools.product(*map(range, groups)):
            where = (ctypes.c_uint32 * 12)(*local_id, *group_id, *size, *groups)
            library.enter(where)
            library.call(arguments)
            group_is_done.wait()  # The next group uses the same local arrays.

    library.begin(math.prod(size))
    threads = [threading.Thread(target=work_item, args=ids) for ids in itertools.product(*map(range, size))]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()


def main() -> None:
    buffers: dict[int, Any] = {}
    for line in sys.stdin:
        request = json.loads(line)
        reply: dict[str, Any] = {}
        try:
            if request["op"] == "hello":
                reply = {"version": 1, "description": "C on threads", "prelude": PRELUDE, "local_memory": 32768,
                         "features": ["f64", "atomics64"], "max_group_dims": [MAX_GROUP_SIZE] * 3}
            elif request["op"] == "compile":
                library = build(request["source"])
                reply = {"max_group_size": MAX_GROUP_SIZE}
            elif request["op"] == "write":
                data = bytes.fromhex(request["data"])
                buffers[request["buffer"]] = ctypes.create_string_buffer(data, len(data))
            elif request["op"] == "read":
                reply = {"data": buffers[request["buffer"]].raw.hex()}
            else:
                launch(library, buffers, request)
        except ValueError as error:
            reply = {"error": str(error)}
        print(json.dumps(reply), flush=True)


if __name__ == "__main__":
    main()
