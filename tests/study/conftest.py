import pytest

from kerasenti.study import output_folder


@pytest.fixture
def undrawn(monkeypatch):
    """Studies draw no report, which takes longer than their training."""
    monkeypatch.setattr(output_folder, "write_report", lambda *_, **__: None)
