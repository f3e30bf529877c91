"""Runs each side of a benchmark in a new process, so that no side inherits another's imports or memory."""

import multiprocessing
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from typing import Any

_THREAD_VARIABLES = (
    "OMP_NUM_THREADS",
    "MKL_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "TF_NUM_INTRAOP_THREADS",
    "TF_NUM_INTEROP_THREADS",
)


@dataclass(frozen=True)
class Cost:
    """`gigabytes` is the peak memory of the largest process."""

    seconds: float
    cpu_seconds: float
    gigabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:,.2f} s ({self.cpu_seconds:,.2f} s of CPU, {self.gigabytes:.2f} GB)"


def use_one_thread() -> None:
    """It applies to the processes that are started afterwards."""
    os.environ.update(dict.fromkeys(_THREAD_VARIABLES, "1"))


def in_new_process(function: Callable[..., Any], *arguments: Any, **keywords: Any) -> Any:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments, **keywords).result()


def command(*arguments: object, settings: Mapping[str, Any] | None = None) -> Cost:
    """The cost of `kerasenti ARGUMENTS`, from its start to its end. For Linux and macOS."""
    changes = [f"--set={name}={value}" for name, value in (settings or {}).items()]
    line = [sys.executable, "-m", "kerasenti", *map(str, arguments), *changes]
    with tempfile.TemporaryFile() as errors:
        started = time.perf_counter()
        process = subprocess.Popen(line, stdout=subprocess.DEVNULL, stderr=errors)
        _, status, usage = os.wait4(process.pid, 0)
        seconds, process.returncode = time.perf_counter() - started, os.waitstatus_to_exitcode(status)
        if process.returncode:
            errors.seek(0)
            sys.exit(f"{' '.join(line)} failed:\n{errors.read().decode()}")
    memory = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Cost(seconds, usage.ru_utime + usage.ru_stime, memory / 1e9)
