"""A stored study of format 2 still opens. `tests/test_stored.py` has one of format 1."""

import json
from pathlib import Path

import pytest

from kerasenti.study.results import Results
from kerasenti.study.stats.verdicts import verdicts

FOLDER = Path(__file__).parents[1] / "stored" / "format-3" / "study-2"


def test_a_study_of_format_2_gives_its_scores_rows_and_environment():
    results, expected = Results(FOLDER), json.loads((FOLDER / "expected.json").read_bytes())
    assert results.frame["accuracy"].tolist() == pytest.approx(expected["accuracy"])
    assert [verdict.outcome for verdict in verdicts(results)] == expected["verdicts"]
    assert results.frame["seed"].unique().tolist() == [0, 1]
    assert sorted(results.predictions()["row"].unique()) == list(range(1, 121))
    assert results.environments[0]["versions"]["numpy"]
