"""Times each feature beside its baseline, in one run.

    python benchmarks/speed.py                      # everything
    python benchmarks/speed.py slcabg predict       # some of it

Needs: pip install ".[benchmarks]". Run nothing else meanwhile.
"""

import csv
import json
import sys
import tempfile
from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path
from statistics import mean, median, stdev
from typing import Any

from measuring import Measured, command, job

from kerasenti import load_corpus
from kerasenti.datasets import splits
from kerasenti.settings import model_names, preset, resolve
from kerasenti.text.repeats import repeat_groups
from kerasenti.training.words import make_tokenizer

LARGE, SMALL = "online-shopping", "cars"
# The SLCABG paper's cleaning. Random vectors cost the same to train on as BERT's or CBOW's.
TEXT = {"stopwords": "stopwords-yang", "chinese_only": True, "lexicon": "dutir"}
TRAINING = {**TEXT, "embedding": "random", "batch_size": 128, "validation": 0}
SLCABG = {"model": "slcabg", **TRAINING, "embedding_dim": 768, "train_embedding": False, "pooling": "window"}
BILSTM_CNN = {"model": "bilstm-cnn", **TRAINING, "embedding_dim": 300, "max_length": 100}

Lines = Iterator[str]


class Rows:
    """A corpus or a sample of it, written as JSON for the jobs and as CSV for the command."""

    def __init__(self, folder: Path, name: str, size: int | None = None) -> None:
        corpus = load_corpus(name)
        self.corpus = corpus = corpus.subset(splits.sample(corpus.labels, size or len(corpus), 0).tolist())
        self.name = f"{name}, {len(corpus):,} rows"
        tokenizer, _ = make_tokenizer(resolve("slcabg", TEXT))
        documents = tokenizer.tokenize(corpus.texts)
        self.mean, self.longest = round(mean(map(len, documents))), max(map(len, documents))
        folds = splits.kfold(corpus.labels, repeat_groups(corpus.texts), 3, 0)
        data = {
            "texts": corpus.texts,
            "targets": [int(label == "positive") for label in corpus.labels],
            "documents": documents,
            "folds": [[part.tolist() for part in fold] for fold in folds],
            **tokenizer.get_config(),
        }
        self.json = folder / f"{name}-{len(corpus)}.json"
        self.json.write_text(json.dumps(data), encoding="utf-8")
        self.csv = self.repeated(len(corpus))

    def repeated(self, count: int) -> Path:
        """A CSV file of `count` rows.

        Past the corpus's end, rows recur with a number that keeps them distinct.
        """
        path, rows = (
            self.json.with_suffix(f".{count}.csv"),
            cycle(zip(self.corpus.labels, self.corpus.texts, strict=True)),
        )
        with path.open("w", encoding="utf-8", newline="") as file:
            numbered = (
                (label, text + f" {n}" * (n >= len(self.corpus))) for n, (label, text) in enumerate(rows)
            )
            csv.writer(file).writerows([("label", "review"), *islice(numbered, count)])
        return path


def study_file(path: Path, corpus: Path, settings: dict[str, Any], top: str = "", tables: str = "") -> Path:
    lines = [f"{name} = {json.dumps(value)}" for name, value in settings.items()]
    path.write_text(
        "\n".join([f"corpus = {json.dumps(str(corpus))}", top, "[settings]", *lines, tables]),
        encoding="utf-8",
    )
    return path


def rate(measured: Measured) -> str:
    return f"{measured.result['rate']:,.1f}/s ({measured.peak:.1f} GB)"


def took(measured: Measured) -> str:
    return f"{measured.seconds:,.1f} s ({measured.peak:.1f} GB)"


def faster(ours: Measured, plain: Measured) -> str:
    return f"plain {rate(plain)}: {ours.result['rate'] / plain.result['rate']:.1f}x"


def slcabg(folder: Path) -> Lines:
    for rows in (Rows(folder, LARGE), Rows(folder, SMALL)):
        ours = job("ours", "train", rows.json, settings=SLCABG | {"epochs": 2})
        yield f"{rows.name}, window: {rate(ours)}"
        for length, steps in ((rows.longest, 3), (rows.mean, 60)):
            plain = job("plain", "train", rows.json, network="slcabg", length=length, width=768, steps=steps)
            yield f"  at length {length}, {faster(ours, plain)}"
        kmax = job("ours", "train", rows.json, settings=SLCABG | {"epochs": 2, "pooling": "kmax"})
        yield f"  kmax: {rate(kmax)}, {kmax.result['rate'] / ours.result['rate']:.2f}x window"
        whole = command("train", rows.csv, "--out", folder / "model", settings=SLCABG | {"epochs": 2})
        yield f"  two epochs from start to end: Python {took(ours)}, command {took(whole)}"


def bilstm_cnn(folder: Path) -> Lines:
    for rows in (Rows(folder, LARGE), Rows(folder, SMALL)):
        ours = job("ours", "train", rows.json, settings=BILSTM_CNN | {"epochs": 2})
        plain = job("plain", "train", rows.json, network="bilstm-cnn", length=100, width=300, steps=15)
        yield f"{rows.name}: {rate(ours)}; {faster(ours, plain)}"
    whole = command("train", rows.csv, "--out", folder / "model", settings=BILSTM_CNN | {"epochs": 2})
    yield f"  two epochs from start to end: Python {took(ours)}, command {took(whole)}"


def bert(folder: Path) -> Lines:
    """From start to end on both sides, with an empty cache on ours."""
    rows, settings = Rows(folder, "hotel", 160), resolve("bert-bigru", {})
    ours = job(
        "ours", "train", rows.json, {"KERASENTI_CACHE": str(folder / "a")}, settings={"model": "bert-bigru"}
    )
    whole = command(
        "train", rows.csv, "--model=bert-bigru", "--out", folder / "model", KERASENTI_CACHE=str(folder / "b")
    )
    plain = job(
        "plain",
        "bert",
        rows.json,
        name=settings["bert"],
        tuned=settings["tuned_layers"],
        epochs=3,
        batch=settings["batch_size"],
    )
    yield f"{rows.name}: PyTorch {took(plain)}"
    for name, side in (("Python", ours), ("command", whole)):
        yield f"  {name} {took(side)}: {plain.seconds / side.seconds:.1f}x"


def rates(folder: Path) -> Lines:
    """The three papers' models alone, for comparing machines and backends."""
    large, small = Rows(folder, LARGE, 20_000), Rows(folder, "hotel", 500)
    for rows, settings in ((large, SLCABG), (large, BILSTM_CNN), (small, {"model": "bert-bigru"})):
        ours = job("ours", "train", rows.json, settings=settings | {"epochs": 3})
        yield f"{settings['model']}, {rows.name}: {rate(ours)}"


def large_sweep(folder: Path) -> Lines:
    return sweep(folder, None)


def sweep(folder: Path, size: int | None = 12_000) -> Lines:
    rows, sizes, dropouts = (
        Rows(folder, LARGE, size),
        [2000, 4000, 6000, 8000, 10000, 12000],
        [0.1, 0.2, 0.3, 0.5, 0.6, 0.7],
    )
    settings = SLCABG | {"max_length": "mean", "epochs": 1, "vocab_size": 12_000}
    file = study_file(
        folder / "sweep.toml",
        rows.csv,
        settings,
        tables=f"[sweep]\nvocab_size = {sizes}\ndropout = {dropouts}",
    )
    ours = command("study", file, "--out", folder / "sweep")
    yield f"{rows.name}, 12 points by 3 folds, one epoch: command {took(ours)}"
    rerun, python = (
        command("study", file, "--out", folder / "sweep"),
        job("ours", "study", rows.json, file=file, out=folder / "sweep"),
    )
    yield (
        f"  rerun: command {took(rerun)}, Python {took(python)}; imports TensorFlow: "
        f"{python.result['imported']}"
    )
    points = [[size, 0.4] for size in sizes] + [[12_000, dropout] for dropout in dropouts]
    plain = job("plain", "sweep", rows.json, points=points, epochs=1, out=folder / "plain")
    yield f"  plain script {took(plain)}: {plain.seconds / ours.seconds:.1f}x"


def predict(folder: Path) -> Lines:
    rows, model, out = Rows(folder, LARGE), folder / "model", folder / "out.csv"
    command(
        "train",
        rows.csv,
        "--out",
        model,
        settings={"model": "slcabg", "stopwords": "stopwords-yang", "epochs": 1},
    )
    plain = job("plain", "snownlp", rows.json, rows=3000)
    yield f"SnowNLP: {rate(plain)}"
    for count in (1000, 100_000, 1_000_000):
        sides = {"command": command("predict", model, source := rows.repeated(count), "--out", out)}
        if count < 1_000_000:
            sides["Python"] = job(
                "ours", "predict", Rows(folder, SMALL, 6).json, checkpoint=model, source=source, out=out
            )
        for name, side in sides.items():
            yield (
                f"  {count:,} rows, {name}: {took(side)}, {count / side.seconds / plain.result['rate']:.1f}x"
            )


def svm(folder: Path) -> Lines:
    for rows in (Rows(folder, LARGE), Rows(folder, SMALL)):
        ours, plain = (
            job("ours", "train", rows.json, settings={"model": "svm"}),
            job("plain", "svm", rows.json),
        )
        whole = command("train", rows.csv, "--model=svm", "--out", folder / "model")
        yield (
            f"{rows.name}: Python {took(ours)}, command {took(whole)}, scikit-learn {took(plain)}: "
            f"{plain.seconds / ours.seconds:.1f}x"
        )


def start(folder: Path) -> Lines:
    for arguments in ("--help", "models", "corpus list"):
        yield f"{arguments}: {median(command(*arguments.split()).seconds for _ in range(5)):.2f} s"


def scale(folder: Path) -> Lines:
    rows, sides = Rows(folder, LARGE), []
    settings = {"model": "slcabg", "stopwords": "stopwords-yang", "batch_size": 128, "epochs": 1}
    for count in (50_000, 500_000):
        file = study_file(folder / "scale.toml", rows.repeated(count), settings, top='protocol = "holdout"')
        sides.append(command("study", file, "--out", folder / f"scale-{count}"))
        yield (
            f"a study of {count:,} rows, one epoch: {took(sides[-1])}, "
            f"{sides[-1].seconds / sides[0].seconds:.1f}x the time"
        )


def memory(folder: Path) -> Lines:
    settings = {"model": "slcabg", "embedding": "random", "epochs": 1}
    file = study_file(
        folder / "memory.toml",
        Rows(folder, SMALL, 1000).csv,
        settings,
        "folds = 5",
        f"[sweep]\nseed = {list(range(10))}",
    )
    samples = command("study", file, "--jobs=1", "--out", folder / "memory").memory
    fifth = len(samples) // 5
    yield "50 runs, peak GB in each fifth: " + ", ".join(
        f"{max(samples[n * fifth : (n + 1) * fifth]):.2f}" for n in range(5)
    )


def accuracy(folder: Path) -> Lines:
    """The same three folds, words, length and epochs. No lexicon weights, and no averaging of weights."""
    rows = Rows(folder, SMALL, 4500)
    names = [name for name in model_names() if preset(name)["family"] == "words"]
    shared = {"lexicon": "none", "max_length": 20, "embedding_dim": 64, "epochs": 4, "train_embedding": True}
    settings = SLCABG | shared | {"average_weights": False}
    file = study_file(folder / "twin.toml", rows.csv, settings, tables=f"[sweep]\nmodel = {names}")
    ours = job("ours", "study", rows.json, file=file, out=folder / "twin").result["scores"]
    plain = job("plain", "accuracy", rows.json, networks=names, length=20, width=64, epochs=4).result[
        "scores"
    ]
    yield rows.name
    for number, name in enumerate(names):
        folds = [side[3 * number : 3 * number + 3] for side in (ours, plain)]
        yield "  {}: ours {}, plain {}".format(name, *(f"{mean(s):.1%} (s.d. {stdev(s):.1%})" for s in folds))


BENCHMARKS = {
    f.__name__: f
    for f in (
        start,
        slcabg,
        bilstm_cnn,
        bert,
        svm,
        predict,
        sweep,
        large_sweep,
        scale,
        memory,
        accuracy,
        rates,
    )
}

if __name__ == "__main__":
    if set(sys.argv[1:]) - BENCHMARKS.keys():
        sys.exit(f"{__doc__}\nBenchmarks: {', '.join(BENCHMARKS)}")
    for chosen in sys.argv[1:] or BENCHMARKS:
        print(f"\n{chosen}", flush=True)
        with tempfile.TemporaryDirectory() as scratch:
            for line in BENCHMARKS[chosen](Path(scratch)):
                print(f"  {line}", flush=True)
