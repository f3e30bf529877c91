"""The time and memory of other commands, at a usual size and at ten times that size. On one thread.

python benchmarks/commands.py
python benchmarks/commands.py explain --checkpoint checkpoints/cars
"""

import argparse
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import openpyxl
from measuring import Cost, command, use_one_thread
from workloads import CORPUS, sample, write_csv

Results = Iterator[tuple[str, Cost]]


def start(folder: Path, checkpoint: str) -> Results:
    for arguments in ("--help", "models", "corpus list"):
        yield arguments, command(*arguments.split())


def explain(folder: Path, checkpoint: str) -> Results:
    text = "".join(sample(CORPUS, 1000).texts)
    for length in (100, 1000, 10_000):  # The last is the limit.
        yield f"{length:,} characters", command("explain", checkpoint, f"--text={text[:length]}")


def aspects(folder: Path, checkpoint: str) -> Results:
    for rows in (2000, 20_000):
        reviews = write_csv(folder / "phones.csv", sample("phones", rows))
        options = "--dimensions", "phones", "--out", folder / f"aspects-{rows}"
        yield f"{rows:,} reviews", command("aspects", checkpoint, reviews, *options)


def embed(folder: Path, checkpoint: str) -> Results:
    for rows in (6000, 60_000):
        reviews = write_csv(folder / "reviews.csv", sample(CORPUS, rows))
        yield f"{rows:,} reviews", command("embed", reviews, "--out", folder / f"vectors-{rows}.bin")


def pretrain(folder: Path, checkpoint: str) -> Results:
    for rows in (30, 300):
        reviews = write_csv(folder / "cars.csv", sample("cars", rows))
        cost = command("pretrain", reviews, "--out", folder / f"bert-{rows}", settings={"epochs": 1})
        yield f"{rows:,} reviews, one epoch", cost


def workbook(folder: Path, checkpoint: str) -> Results:
    for rows in (6000, 60_000):
        corpus, book = sample(CORPUS, rows), openpyxl.Workbook(write_only=True)
        sheet = book.create_sheet()
        sheet.append(["label", "review"])
        for label, text in zip(corpus.labels, corpus.texts, strict=True):
            sheet.append([label, "".join(filter(str.isprintable, text))])
        book.save(folder / "reviews.xlsx")
        write_csv(folder / "reviews.csv", corpus)
        for name in ("reviews.xlsx", "reviews.csv"):
            yield f"corpus show {name}, {rows:,} rows", command("corpus", "show", folder / name)


def long_row(folder: Path, checkpoint: str) -> Results:
    corpus = sample("cars", 1200)
    longer = replace(corpus, texts=["".join(sample("cars").texts)[:100_000], *corpus.texts[1:]])
    for name, rows in (("without", corpus), ("with", longer)):
        reviews = write_csv(folder / "cars.csv", rows)
        cost = command("train", reviews, "--out", folder / name, settings={"epochs": 2})
        yield f"fast on 1,200 rows for two epochs, {name} one of 100,000 characters", cost


BENCHMARKS = {each.__name__: each for each in (start, explain, aspects, embed, pretrain, workbook, long_row)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("names", nargs="*", choices=list(BENCHMARKS))
    parser.add_argument("--checkpoint", default="general", help="The model for explain and aspects.")
    given = parser.parse_args()
    use_one_thread()
    for chosen in given.names or BENCHMARKS:
        with tempfile.TemporaryDirectory() as scratch:
            for what, measured in BENCHMARKS[chosen](Path(scratch), given.checkpoint):
                print(f"{chosen}, {what}: {measured}", flush=True)
