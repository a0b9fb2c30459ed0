"""Gives each of lavapipe's workers cores of its own.

The thread that wakes them still holds a core at that moment, so Linux often puts two on the same one, and leaves them
there for milliseconds. A short pass then takes twice as long.
"""

from __future__ import annotations

import itertools
import os
import threading
from contextlib import suppress
from pathlib import Path

_THREADS = Path("/proc/self/task")  # listed in the order of their start
# With more cores, two workers that share one cost less, and a worker that is tied to a busy one may cost more.
_MOST_CORES = 4


def spread_workers() -> None:
    # A thread may end meanwhile, and a sandbox may refuse.
    with suppress(OSError):
        for pool in worker_pools():
            cores = sorted(os.sched_getaffinity(0))
            if len(pool) <= len(cores) <= _MOST_CORES:
                for number, worker in enumerate(pool):
                    os.sched_setaffinity(worker, cores[number :: len(pool)])


def worker_pools() -> list[list[int]]:
    """Mesa names the threads that rasterise. Right after them it starts as many that compute, and names none."""
    own = {thread.native_id for thread in threading.enumerate()}
    threads = [thread for thread in map(int, os.listdir(_THREADS)) if thread not in own]
    is_named = {thread: (_THREADS / f"{thread}/comm").read_bytes().startswith(b"llvmpipe-") for thread in threads}
    runs = [list(run) for _, run in itertools.groupby(threads, is_named.get)]
    pairs = [(run, after[: len(run)]) for run, after in itertools.pairwise(runs) if is_named[run[0]]]
    return [pool for pair in pairs for pool in pair]
