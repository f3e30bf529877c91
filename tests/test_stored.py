"""Checkpoints and studies in every released format still open. `stored/` is never written again."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from kerasenti import redraw
from kerasenti.training.loading import load_any

STORED = Path(__file__).parent / "stored"


@pytest.mark.parametrize("manifest", sorted(STORED.glob("*/*/checkpoint.json")), ids=lambda p: p.parent.name)
def test_a_stored_checkpoint_gives_its_scores(manifest):
    expected = json.loads((manifest.parents[1] / "expected.json").read_text(encoding="utf-8"))
    scores = load_any(manifest.parent).predict_proba(expected["texts"])
    np.testing.assert_allclose(scores, expected[manifest.parent.name], atol=1e-4)


@pytest.mark.parametrize("folder", sorted(STORED.glob("*/study")), ids=lambda path: path.parent.name)
def test_a_stored_study_is_drawn_again(folder, tmp_path):
    expected = json.loads((folder.parent / "expected.json").read_text(encoding="utf-8"))
    results = redraw(shutil.copytree(folder, tmp_path / "study"))
    assert results.frame["accuracy"].tolist() == pytest.approx(expected["study"])
    assert (results.folder / "sweep-model.png").exists()
