"""Runs folds in processes on this machine.

Each process has an executor of its own, so one that is killed takes no other fold with it.
"""

import os
import signal
import threading
import time
import warnings
from collections import deque
from collections.abc import Generator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait

import loky
import psutil

from kerasenti.study.run.data import Rows
from kerasenti.study.run.fold import Outcome, Result, Task, run_task

_THREAD_VARIABLES = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "RAYON_NUM_THREADS",
    "LOKY_MAX_CPU_COUNT",
    "TF_NUM_INTRAOP_THREADS",
    "TF_NUM_INTEROP_THREADS",
)
_MEMORY_VARIABLES = {
    # loky replaces a worker that has grown by this many bytes, which bounds whatever a backend leaks.
    "LOKY_MAX_MEMORY_LEAK_SIZE": "1.5e9",
    # By default glibc gives a training step's arrays back to the system, and the next step pays for new
    # pages. These keep some freed memory for reuse. Other C libraries ignore them.
    "MALLOC_MMAP_THRESHOLD_": str(32 * 2**20),
    "MALLOC_TRIM_THRESHOLD_": str(256 * 2**20),
    "MALLOC_TOP_PAD_": str(64 * 2**20),
}
_DIED_TWICE = "its process died twice, most likely for lack of memory. Lower --jobs."
_BYTES_PER_JOB = 1.5e9
_BYTES_PER_CHARACTER = 60


def default_jobs(tasks: Sequence[Task], texts: Sequence[str]) -> int:
    """A process per core, as far as memory allows. BERT's large products use all the cores in one process."""
    if any(task.configuration.tunes_bert for task in tasks):
        return 1
    needed = _BYTES_PER_JOB + _BYTES_PER_CHARACTER * sum(map(len, texts))
    cores, threads = loky.cpu_count(only_physical_cores=True), os.environ.get("OMP_NUM_THREADS", "")
    if threads.isdigit():
        cores //= max(1, int(threads))
    return max(1, min(cores, int(psutil.virtual_memory().available / needed)))


def _start_worker(parent: int) -> None:
    """Ctrl-C is the parent's to handle, and a worker must not outlive it."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    process = psutil.Process(parent)

    def watch() -> None:
        try:
            while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                time.sleep(1)
        finally:
            os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def new_worker(jobs: int) -> loky.ProcessPoolExecutor:
    """One process, with its share of the cores unless the user has set the threads."""
    threads = os.environ.get("OMP_NUM_THREADS") or str(max(1, loky.cpu_count() // jobs))
    defaults = dict.fromkeys(_THREAD_VARIABLES, threads) | _MEMORY_VARIABLES
    environment = {name: os.environ.get(name, default) for name, default in defaults.items()}
    warnings.filterwarnings("ignore", "A worker (was restarted|stopped)", module="loky")
    return loky.ProcessPoolExecutor(1, initializer=_start_worker, initargs=(os.getpid(),), env=environment)


def run_locally(waiting: deque[Task], rows: Rows, jobs: int) -> Generator[Outcome]:
    """Each task's outcome as it finishes. The caller may add tasks to `waiting` meanwhile.

    A task whose process dies is tried once more.
    """
    retried: set[str] = set()
    idle: list[loky.ProcessPoolExecutor] = []
    running: dict[Future[Result], tuple[Task, loky.ProcessPoolExecutor]] = {}
    try:
        while waiting or running:
            while waiting and len(running) < jobs:
                task = waiting.popleft()
                worker = idle.pop() if idle else new_worker(jobs)
                running[worker.submit(run_task, task, rows, jobs == 1)] = task, worker
            for future in wait(running, timeout=1, return_when=FIRST_COMPLETED).done:
                task, worker = running.pop(future)
                error = future.exception()
                if not isinstance(error, loky.BrokenProcessPool):
                    idle.append(worker)
                    yield task, error or future.result()
                elif task.key in retried:
                    yield task, MemoryError(_DIED_TWICE)
                else:
                    retried.add(task.key)
                    waiting.appendleft(task)
    finally:
        for worker in [*idle, *(worker for _, worker in running.values())]:
            worker.shutdown(kill_workers=True)
