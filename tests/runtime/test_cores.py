"""The threads that are spread over the cores are the very ones that do the device's work."""

import os
from pathlib import Path

import pytest

import gsnb
from gsnb.runtime.cores import worker_pools
from gsnb.runtime.device import get_device

SLOW = """layout(points) in; layout(points, max_vertices = 1) out; out float total;
void main() { total = float(gl_PrimitiveIDIn); for (int i = 0; i < 2000; i++) total = sin(total); EmitVertex(); }"""


def nanoseconds_run():
    return {
        int(each.name): int((each / "schedstat").read_text().split()[0]) for each in Path("/proc/self/task").iterdir()
    }


def test_the_threads_that_compute_share_no_core_and_python_keeps_all():
    if not get_device().adapter.info["device"].startswith("llvmpipe") or len(os.sched_getaffinity(0)) not in (2, 3, 4):
        pytest.skip("only lavapipe on a few cores is spread")
    program, data = gsnb.Program(SLOW, vertex="void main() {}"), gsnb.Primitives({}, topology="points", count=20_000)
    program.run(data).wait()
    before = nanoseconds_run()
    program.run(data).wait()
    spent = {thread: total - before.get(thread, total) for thread, total in nanoseconds_run().items()}
    (pool,) = [pool for pool in worker_pools() if max(spent, key=spent.get) in pool]
    assert sorted(core for worker in pool for core in os.sched_getaffinity(worker)) == sorted(os.sched_getaffinity(0))
