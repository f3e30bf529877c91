"""`kerasenti predict`, from file to file and including its start, beside SnowNLP. In wall-clock time.

    python benchmarks/prediction.py
    python benchmarks/prediction.py slcabg --rows 1000 1000000 --checkpoints DIR

A model that is not yet in DIR is trained for one epoch on 30,000 rows. More would not change its speed.
"""

import argparse
import tempfile
import time
from pathlib import Path
from statistics import median

from measuring import command, in_new_process
from workloads import CORPUS, sample, write_csv

TRAINING_ROWS = 30_000
SNOWNLP_ROWS = 1000


def snownlp_rate(texts: list[str]) -> float:
    """Reviews a second. Loading SnowNLP's models, and reading and writing files, are not counted."""
    from snownlp import SnowNLP

    started = time.perf_counter()
    scores = [SnowNLP(text).sentiments for text in texts]
    return len(scores) / (time.perf_counter() - started)


def main(models: list[str], sizes: list[int], checkpoints: Path, scratch: Path) -> None:
    corpus = sample(CORPUS)
    for model in models:
        if not (checkpoints / model).exists():
            rows = write_csv(scratch / "train.csv", corpus, TRAINING_ROWS)
            command("train", rows, "--model", model, "--out", checkpoints / model, settings={"epochs": 1})

    baseline = in_new_process(snownlp_rate, corpus.texts[:SNOWNLP_ROWS])
    print(f"SnowNLP: {baseline:,.0f} reviews a second", flush=True)
    for model in models:
        seconds = [command("predict", checkpoints / model, "--text", "房间很干净").seconds for _ in range(3)]
        print(f"{model}, --text: {median(seconds):.2f} s", flush=True)
        for size in sizes:
            source = write_csv(scratch / "reviews.csv", corpus, size)
            cost = command("predict", checkpoints / model, source, "--out", scratch / "scored.csv")
            print(f"{model}, {size:,} rows: {cost}: {size / cost.seconds / baseline:.1f}x", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("models", nargs="*", default=["slcabg", "fast"])
    parser.add_argument("--rows", type=int, nargs="+", default=[1000, 100_000])
    parser.add_argument("--checkpoints", type=Path, metavar="DIR", help="Keep the trained models here.")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        main(given.models, given.rows, given.checkpoints or Path(folder), Path(folder))
