"""`examples/thesis.py`, at its small size."""

import subprocess
import sys
from pathlib import Path

import docx
import pandas as pd
import pytest
import samples

from kerasenti import SentimentClassifier

SCRIPT = Path(__file__).parents[2] / "examples" / "thesis.py"


@pytest.mark.corpora  # It needs no corpus, but takes too long for the default tests.
def test_one_short_script_takes_a_csv_to_a_thesis(tmp_path):
    assert len(SCRIPT.read_text(encoding="utf-8").splitlines()) <= 60
    corpus, out = samples.write_csv(tmp_path / "reviews.csv", *samples.reviews()), tmp_path / "thesis"
    run = subprocess.run(
        [sys.executable, SCRIPT, corpus, out, "--small"], capture_output=True, encoding="utf-8"
    )
    assert run.returncode == 0, run.stderr
    assert "failed" not in run.stderr
    assert "Glyph" not in run.stderr

    figures = ["sweeps/sweep-dropout", "sweeps/sweep-filters", "sweeps/sweep-learning_rate"]
    for name in [*figures, "ablation/variants", "baselines/sweep-model", "baselines/roc", "network"]:
        assert (out / f"{name}.png").read_bytes().startswith(b"\x89PNG")
    ablation = pd.read_csv(out / "ablation" / "results.csv")
    assert ablation.groupby("variant")["seed"].nunique().to_dict() == {"full": 3, "无注意力": 3, "无门控": 3}
    tables = docx.Document(out / "ablation" / "tables.docx").tables
    assert {"无门控", "准确率"} <= {cell.text for table in tables for row in table.rows for cell in row.cells}
    assert list(pd.read_csv(out / "baselines" / "errors.csv"))[:2] == ["row", "text"]
    assert SentimentClassifier.load(out / "model").predict_proba(["屏幕很好"]).shape == (1, 2)
