import pytest

from kerasenti.study import output_folder
from kerasenti.study.run import local
from kerasenti.study.run.fold import run_task


@pytest.fixture
def undrawn(monkeypatch):
    """Studies draw no report, which takes longer than their training."""
    monkeypatch.setattr(output_folder, "write_report", lambda *_, **__: None)


@pytest.fixture
def in_process(monkeypatch):
    """Studies start no worker, which takes longer than their training."""

    def run_here(waiting, rows, jobs):
        while waiting:
            task = waiting.popleft()
            yield task, run_task(task, rows)

    monkeypatch.setattr(local, "run_locally", run_here)
