"""Accuracy of the BERT models, each beside the SVM on the same rows.

    python benchmarks/bert.py corpus coae2014 --pretrain checkpoints/sentiment-bert
    python benchmarks/bert.py corpus htl-ba-6000 --encoding gb18030
    python benchmarks/bert.py aspects car-aspects --set epochs=4

`aspects --validation` scores a fifth of the training rows, for choosing settings.
"""

import argparse
import json
from dataclasses import replace
from pathlib import Path
from typing import Any

from kerasenti import Study, evaluate, load_corpus, pretrain, train
from kerasenti.cli.options import assignments
from kerasenti.cli.printing import print_table
from kerasenti.datasets import Corpus, splits
from kerasenti.study.report.score_tables import score_table
from kerasenti.text.repeats import repeat_groups


def corpus(arguments: argparse.Namespace, settings: dict[str, Any]) -> None:
    """A held-out fifth. `--pretrain DIR` adds sentiment BERT, pretrained into DIR on the other rows."""
    rows = with_a_fifth_held_out(load_corpus(arguments.name, encoding=arguments.encoding))
    sweep = {"model": ["svm", "bert-bigru"]}
    if arguments.pretrain:
        if not Path(arguments.pretrain).exists():
            print(*pretrain([rows], arguments.pretrain), sep="\n")
        sweep["bert"] = [arguments.pretrain]
    study = Study(rows, protocol="official", settings={"model": "bert-bigru", **settings}, sweep=sweep)
    results = study.run(arguments.out)
    print_table(score_table(results, rows.name, results.labelled()))


def with_a_fifth_held_out(rows: Corpus) -> Corpus:
    held = set(splits.holdout(rows.labels, repeat_groups(rows.texts), 0.2, 0)[1].tolist())
    return replace(rows, split=["test" if row in held else "train" for row in range(len(rows))])


def aspects(arguments: argparse.Namespace, settings: dict[str, Any]) -> None:
    """The official test part, or else a fifth of the posts."""
    rows = load_corpus(arguments.name)
    rows = rows if rows.split else with_a_fifth_held_out(rows)
    rows = with_a_fifth_held_out(rows.part("train")) if arguments.validation else rows
    model = train(rows, "bert-bigru", out=arguments.out, dimension_column="dimension", **settings)
    print(arguments.name, json.dumps(settings), json.dumps(evaluate(model, rows)))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("task", choices=["corpus", "aspects"])
    parser.add_argument("name")
    parser.add_argument("--set", action="append", metavar="KEY=VALUE")
    parser.add_argument("--pretrain", metavar="DIR")
    parser.add_argument("--validation", action="store_true")
    parser.add_argument("--encoding")
    parser.add_argument("--out")
    given = parser.parse_args()
    {"corpus": corpus, "aspects": aspects}[given.task](given, assignments(given.set))
