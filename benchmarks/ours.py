"""kerasenti's side of the benchmarks, through Python. Each job runs in its own process."""

import json
import sys
import time
from pathlib import Path
from typing import Any

import kerasenti
from kerasenti.support import progress


def train(data: dict[str, Any], settings: dict[str, Any]) -> dict[str, float]:
    """Reviews a second over the whole of the last epoch, when everything is compiled."""
    ends: list[float] = []
    progress.say_scores = lambda scores: ends.append(time.perf_counter())
    kerasenti.SentimentClassifier(**settings).fit(data["texts"], data["targets"])
    return {"rate": len(data["texts"]) / (ends[-1] - ends[-2])} if len(ends) > 1 else {}


def study(data: dict[str, Any], file: str, out: str) -> dict[str, Any]:
    frame = kerasenti.Study.load(file).run(out).frame
    return {"scores": frame["accuracy"].tolist(), "imported": "tensorflow" in sys.modules}


def predict(data: dict[str, Any], checkpoint: str, source: str, out: str) -> dict[str, float]:
    return {"rows": kerasenti.predict_file(checkpoint, source, out)}


if __name__ == "__main__":
    job, file, arguments = sys.argv[1:]
    print(
        json.dumps(
            globals()[job](json.loads(Path(file).read_text(encoding="utf-8")), **json.loads(arguments))
        )
    )
