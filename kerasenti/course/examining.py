"""Runs one handed-in notebook in a process of its own, within limits of time and memory."""

import json
import os
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import psutil

from kerasenti.course.checks.tools import Outcome, Phrase
from kerasenti.course.handed_in import HandedIn

MAX_GIGABYTES = 4
# One cell or one check may use this share of the notebook's time, so that a loop costs only its own mark.
STEP_SHARE = 0.25
_POLL_SECONDS = 0.05

Event = dict[str, Any]


@dataclass
class Examination:
    """The outcome of each exercise that was reached, and notes on what went wrong."""

    outcomes: dict[str, Outcome] = field(default_factory=dict)
    notes: list[Phrase] = field(default_factory=list)

    def note(self, en: str, zh: str) -> None:
        if Phrase(en, zh) not in self.notes:
            self.notes.append(Phrase(en, zh))


def examine(notebook: HandedIn, time_limit: float) -> Examination:
    """Check a notebook's exercises.

    The cells that only train and draw are left out, unless an answer turns out to need a name from them.
    After a step hangs or kills the process, the notebook is run again without that step.
    """
    result, deadline = Examination(), time.monotonic() + time_limit
    left_out = set(notebook.demos)
    stopped: set[str] = set()
    while True:
        cells = {f"cell {number}": text for number, text in notebook.code.items() if number not in left_out}
        job = {
            "lab": notebook.lab,
            "cells": {step: text for step, text in cells.items() if step not in stopped},
            "skip": [*stopped, *(name for name, each in result.outcomes.items() if not each.lacks_name)],
        }
        events, fault = _run(job, deadline, time_limit * STEP_SHARE)
        for event in events:
            if "passed" in event:
                feedback = Phrase(*event["feedback"])
                result.outcomes[event["step"]] = Outcome(event["passed"], feedback, event["lacks_name"])
            elif "error" in event:
                step, error = event["step"], event["error"]
                result.note(f"{step} raised {error}.", f"{step} 出错：{error}。")

        if fault is None:
            if not left_out or not any(each.lacks_name for each in result.outcomes.values()):
                return result
            left_out = set()
        elif time.monotonic() >= deadline:
            result.note(
                f"Stopped at the time limit of {time_limit:g} s.", f"达到 {time_limit:g} 秒的时限，已终止。"
            )
            return result
        elif not events or events[-1]["step"] in stopped:
            result.note(
                f"The marking process {fault.en} before it ran the student's code.",
                f"批改进程在运行学生代码之前{fault.zh}。",
            )
            return result
        else:
            step = events[-1]["step"]
            stopped.add(step)
            if step not in cells:
                result.outcomes[step] = Outcome(
                    False, Phrase(f"✗ Your code {fault.en}.", f"✗ 你的代码{fault.zh}。")
                )
            result.note(f"{step} {fault.en}.", f"{step} {fault.zh}。")


def _run(job: dict[str, Any], deadline: float, step_limit: float) -> tuple[list[Event], Phrase | None]:
    """The events of one process, and why it did not finish, if it did not."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        job_file, events_file, workplace = (Path(scratch, name) for name in ("job", "events", "work"))
        job_file.write_text(json.dumps(job), encoding="utf-8")
        events_file.touch()
        workplace.mkdir()
        process = psutil.Popen(
            [sys.executable, "-m", "kerasenti.course.examinee", job_file, events_file],
            cwd=workplace,
            env={**os.environ, "MPLBACKEND": "agg", "PYTHONIOENCODING": "utf-8"},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        try:
            fault = _watch(process, events_file, deadline, step_limit)
        finally:
            _stop(process)
        return _events(events_file), fault


def _watch(process: psutil.Popen, events_file: Path, deadline: float, step_limit: float) -> Phrase | None:
    seen, step_started = 0, time.monotonic()
    while True:
        ended, events, now = process.poll() is not None, _events(events_file), time.monotonic()
        if events and events[-1].get("finished"):
            return None
        if ended:
            return Phrase("crashed", "意外退出")
        if len(events) > seen:
            seen, step_started = len(events), now
        if now >= deadline or (events and now - step_started > step_limit):
            return Phrase(f"was stopped after {step_limit:g} s", f"运行超过 {step_limit:g} 秒，已终止")
        with suppress(psutil.NoSuchProcess):
            if process.memory_info().rss > MAX_GIGABYTES * 1e9:
                return Phrase(
                    f"was stopped for using over {MAX_GIGABYTES} GB of memory",
                    f"占用内存超过 {MAX_GIGABYTES} GB，已终止",
                )
        time.sleep(_POLL_SECONDS)


def _events(events_file: Path) -> list[Event]:
    *lines, _unfinished = events_file.read_text(encoding="utf-8").split("\n")
    return [json.loads(line) for line in lines]


def _stop(process: psutil.Popen) -> None:
    """End the process, and those that the student's code started."""
    with suppress(psutil.NoSuchProcess):
        for each in [*process.children(recursive=True), process]:
            with suppress(psutil.NoSuchProcess):
                each.kill()
    if sys.platform != "win32":
        with suppress(ProcessLookupError, PermissionError):  # Its group has those whose parent has ended.
            os.killpg(process.pid, signal.SIGKILL)
    process.wait()
