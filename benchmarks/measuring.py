"""Runs one side of a benchmark in a fresh process, and measures its time and peak memory."""

import json
import os
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import psutil


@dataclass
class Measured:
    """`memory` has a sample in GB every fifth of a second, summed over the process and its children."""

    seconds: float = 0
    memory: list[float] = field(default_factory=lambda: [0.0])
    result: dict[str, Any] = field(default_factory=dict)

    @property
    def peak(self) -> float:
        return max(self.memory)


def measure(*arguments: object, **environment: str) -> Measured:
    measured, finished = Measured(), threading.Event()
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        started = time.perf_counter()
        process = psutil.Popen(
            [sys.executable, *map(str, arguments)], stdout=output, stderr=errors, env=os.environ | environment
        )

        def sample() -> None:
            while not finished.wait(0.2):
                with suppress(psutil.Error):
                    family = [process, *process.children(recursive=True)]
                    measured.memory.append(sum(member.memory_info().rss for member in family) / 1e9)

        threading.Thread(target=sample, daemon=True).start()
        process.communicate()
        measured.seconds = time.perf_counter() - started
        finished.set()
        output.seek(0)
        errors.seek(0)
        if process.returncode:
            sys.stderr.buffer.write(errors.read())
            raise subprocess.CalledProcessError(process.returncode, list(map(str, arguments)))
        with suppress(ValueError, IndexError):
            measured.result = json.loads(output.read().splitlines()[-1])
    return measured


def job(
    script: str, function: str, data: Path, environment: dict[str, str] | None = None, **arguments: Any
) -> Measured:
    """A function of `plain.py` or `ours.py`."""
    path = Path(__file__).with_name(f"{script}.py")
    return measure(path, function, data, json.dumps(arguments, default=str), **environment or {})


def command(*arguments: object, settings: dict[str, Any] | None = None, **environment: str) -> Measured:
    changes = [f"--set={name}={value}" for name, value in (settings or {}).items()]
    return measure("-m", "kerasenti", *arguments, *changes, **environment)
