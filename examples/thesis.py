"""The experiments of a thesis, with Chinese figures and Word tables. A rerun does only what is missing.

Usage: python examples/thesis.py reviews.csv thesis/ [--small]
"""

import argparse
from pathlib import Path

from kerasenti import Study, draw_network
from kerasenti.backend import keras
from kerasenti.layers import AttentionPooling, ParallelConvolution
from kerasenti.networks import classify, word_inputs

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("corpus", help="A CSV file of reviews and their labels.")
parser.add_argument("out", type=Path, help="The folder for the results.")
parser.add_argument("--small", action="store_true", help="A trial: 400 rows, 2 epochs, random vectors.")
args = parser.parse_args()


def gated_cnn(embedding, num_classes, filters=64, dropout=0.4, gate=True, attention=True):
    """Our own architecture. Each keyword is a setting that a study can change."""
    token_ids, mask = word_inputs()
    words = embedding(token_ids)  # (reviews, words, width)
    x = ParallelConvolution([2, 3], filters)(words, mask=mask)  # (reviews, words, 2 * filters)
    if gate:  # Each word decides how much of each feature passes.
        x = x * keras.layers.Dense(2 * filters, activation="sigmoid", name="gate")(words)
    x = AttentionPooling(64)(x, mask=mask) if attention else keras.layers.GlobalMaxPooling1D()(x)
    return keras.Model([token_ids, mask], classify(x, num_classes, dropout))


def run(name, **design):
    """Every study has the same folds. Its folder gets figures, report.html and tables.docx."""
    size = {"sample": 400, "protocol": "holdout"} if args.small else {"folds": 5}
    settings = {"model": gated_cnn} | ({"epochs": 2, "embedding": "random"} if args.small else {})
    study = Study(
        args.corpus, name=name, settings=settings, metric="macro_f1", language="zh", **size, **design
    )
    return study.run(args.out / name)


# 1. Three sweeps, one factor at a time.
factors = {"dropout": [0.4, 0.2, 0.6], "filters": [64, 32, 128], "learning_rate": [1e-3, 3e-3, 3e-4]}
sweeps = run("sweeps", sweep={name: values[:2] if args.small else values for name, values in factors.items()})

# 2. An ablation over three seeds.
ablation = run("ablation", variants={"无门控": {"gate": False}, "无注意力": {"attention": False}}, seeds=3)
print("No gate - full model:", ablation.compare("无门控", "full"))

# 3. Baselines. Ours keeps its first settings: the best of the sweeps were chosen on these same test rows.
baselines = run("baselines", sweep={"model": ["nb", "svm", "slcabg", gated_cnn]})
print("Ours - SVM:", baselines.compare("gated_cnn", "svm"))

# 4. Error analysis. The most confident errors are often wrong labels. Each folder also has errors.csv.
print(baselines.errors("gated_cnn")[["row", "true", "text"]].head(10).to_string())

# 5. The best settings, trained on all the rows. Try: kerasenti predict thesis/model --text 味道很好
model = sweeps.best_model()
model.save(args.out / "model")
draw_network(model, args.out / "network.png", language="zh")
