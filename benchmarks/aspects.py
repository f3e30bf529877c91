"""Measure the analysis by seed words, which needs no aspect labels.

    python benchmarks/aspects.py             # accuracy on the test rows, and what each part adds
    python benchmarks/aspects.py --train     # the same on the training rows, for tuning seed words and rules
    python benchmarks/aspects.py --coverage  # the set that `auto` picks, and the share of reviews it covers

Lexicons are grown, and the neutral band is chosen, on the training rows alone.
"""

import argparse
from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
from sklearn.dummy import DummyClassifier
from sklearn.metrics import accuracy_score, f1_score

from kerasenti import load_corpus
from kerasenti import train as train_model
from kerasenti.aspects.choice import best_set, fits
from kerasenti.aspects.dimensions import Dimension, key_of, load_dimensions
from kerasenti.aspects.growth import grow
from kerasenti.aspects.judges import PolarityModel
from kerasenti.aspects.mentions import POLARITIES, prevailing, seeded_mentions, split_reviews
from kerasenti.aspects.seeds import Seeds
from kerasenti.datasets import Corpus, splits
from kerasenti.support import progress
from kerasenti.text import Lexicon
from kerasenti.text.repeats import repeat_groups, repeat_hashes
from kerasenti.training.loading import load_model

# The labelled corpus, its dimensions, and its polarity models: `general`, or an `svm` trained on a corpus.
TASKS = [
    ("car-aspects", "cars", ["cars"]),
    ("phone-aspects", "phones", ["general", "phones"]),
    ("restaurant-aspects", "restaurants", ["general", "reviews"]),
]
BANDS = np.arange(0, 1, 0.05)


def parts(corpus: Corpus) -> tuple[Corpus, Corpus]:
    if corpus.split:
        return corpus.training_part(), corpus.test_part()
    train, test = splits.holdout(corpus.labels, repeat_groups(corpus.texts), 0.2, 0)
    return corpus.subset(train.tolist()), corpus.subset(test.tolist())


def detection(rows: Corpus, dimensions: Sequence[Dimension], seeds: Seeds) -> str:
    """Micro-averaged over (text, dimension) pairs. A label with no dimension of ours counts as a miss."""
    pairs = zip(rows.texts, rows.columns["dimension"], strict=True)
    truth = {(text, key_of(label, dimensions) or label) for text, label in pairs}
    texts = sorted(set(rows.texts))
    reviews = zip(texts, split_reviews(texts, seeds), strict=True)
    found = {(text, key) for text, clauses in reviews for clause in clauses for key in clause.dimensions}
    return overlap(found, truth)


def complaints(model: PolarityModel, rows: Corpus, dimensions: Sequence[Dimension], seeds: Seeds) -> str:
    """The (text, dimension) pairs that the report counts as complaints, against the negative labels."""
    keys = [key_of(label, dimensions) or label for label in rows.columns["dimension"]]
    opinions = zip(rows.texts, keys, rows.labels, strict=True)
    truth = {(text, key) for text, key, label in opinions if label == "negative"}
    texts = sorted(set(rows.texts))
    lexicons = {each.key: seeds.lexicons[each.key] for each in dimensions}
    counted = prevailing(seeded_mentions(model, split_reviews(texts, seeds), seeds, lexicons))
    found = {
        (texts[m.review], m.dimension) for m in counted if m.polarity == "negative" and m.dimension in keys
    }
    return f"{len(found)} found, {len(truth)} labelled, {overlap(found, truth)}"


def overlap(found: set[tuple[str, str]], truth: set[tuple[str, str]]) -> str:
    hits = len(found & truth)
    f1 = 2 * hits / (len(found) + len(truth))
    return f"micro-F1 {f1:.3f}, precision {hits / len(found):.3f}, recall {hits / len(truth):.3f}"


def given_dimension(
    model: PolarityModel,
    rows: Corpus,
    dimensions: Sequence[Dimension],
    seeds: Seeds,
    lexicons: dict[str, Lexicon],
    rules: bool,
) -> np.ndarray:
    """Each row's mean score over the clauses on its dimension, or over all its clauses if none is."""
    keys = [key_of(label, dimensions) or dimensions[0].key for label in rows.columns["dimension"]]
    reviews = split_reviews(rows.texts, seeds, rules)
    for place, key in enumerate(keys):
        reviews[place] = [clause for clause in reviews[place] if key in clause.dimensions] or reviews[place]
        for clause in reviews[place]:
            clause.dimensions = [key]
    scores = defaultdict(list)
    for mention in seeded_mentions(model, reviews, seeds, lexicons, rules):
        scores[mention.review].append(mention.score)
    return np.array([np.mean(scores[place] or 0.0) for place in range(len(rows))])


def ablation(
    model: PolarityModel,
    both: Sequence[Corpus],
    dimensions: Sequence[Dimension],
    seeds: Seeds,
    grown: dict[str, Lexicon],
) -> Iterator[tuple[str, list[np.ndarray]]]:
    """Each stage's name, and its scores for each corpus of `both`."""
    plain = {key: seeds.lexicons[key] for key in grown}
    full = {key: grown[key] | plain[key] for key in grown}
    undecided = PolarityModel(DummyClassifier().fit(["", ""], ["negative", "positive"]))
    yield "checkpoint on the whole text", [model.probabilities(c.texts) @ [-1, 0, 1] for c in both]
    for name, judge, lexicons, rules in [
        ("checkpoint on the clauses", model, {}, False),
        ("+ seed opinions", model, plain, False),
        ("+ rules", model, plain, True),
        ("+ growth (the default)", model, full, True),
        ("words and rules, no checkpoint", undecided, full, True),
    ]:
        yield name, [given_dimension(judge, rows, dimensions, seeds, lexicons, rules) for rows in both]


def quality(labels: Sequence[str], scores: np.ndarray, band: float) -> tuple[float, float]:
    """Accuracy and macro-F1, with scores nearer to 0 than `band` called neutral."""
    guesses = np.array(POLARITIES)[np.where(np.abs(scores) < band, 1, np.where(scores < 0, 0, 2))]
    return accuracy_score(labels, guesses), f1_score(labels, guesses, average="macro")


def coverage(on_train: bool) -> None:
    """The seed words were tuned on the texts with an even hash, so those with an odd one are scored."""
    shopping = load_corpus("online-shopping")
    by_category = defaultdict(list)
    for text, category in zip(shopping.texts, shopping.columns["cat"], strict=True):
        by_category[f"online-shopping, {category}"].append(text)
    corpora = {"online-shopping": shopping.texts, **by_category, "hotel": load_corpus("hotel").texts}
    for name, texts in corpora.items():
        is_odd = repeat_hashes(texts) % 2 == 1
        corpora[name] = [text for text, odd in zip(texts, is_odd, strict=True) if odd != on_train]
    if not on_train:
        for name in "eprstmt", "openrice", "restaurant-aspects":
            corpora[name] = sorted(set(load_corpus(name).test_part().texts))
    for name, texts in corpora.items():
        chosen = best_set(fits(texts))
        reviews = split_reviews(texts, Seeds(load_dimensions(chosen)))
        share = np.mean([any(clause.dimensions for clause in review) for review in reviews])
        print(f"{name}: {len(texts):,} reviews, {chosen}, {share:.1%} covered", flush=True)


def accuracy_by_stage(on_train: bool) -> None:
    for name, dimension_set, sources in TASKS:
        train, test = parts(load_corpus(name))
        rows = train if on_train else test
        dimensions = load_dimensions(dimension_set)
        seeds = Seeds(dimensions)
        grown = grow(split_reviews(sorted(set(train.texts)), seeds), seeds)
        commonest = [max(POLARITIES, key=train.labels.count)] * len(rows)
        print(f"\n{name}, {len(rows):,} {'training' if on_train else 'test'} rows")
        print(f"Detection: {detection(rows, dimensions, seeds)}")
        print(f"Words grown: {sum(map(len, grown.values()))}")
        print(
            f"Always {commonest[0]}: accuracy {accuracy_score(rows.labels, commonest):.3f}, "
            f"macro-F1 {f1_score(rows.labels, commonest, average='macro'):.3f}"
        )
        polar = np.array(rows.labels) != "neutral"
        for source in sources:
            model = PolarityModel(load_model(source) if source == "general" else train_model(source, "svm"))
            print(f"\nComplaints with {source}: {complaints(model, rows, dimensions, seeds)}")
            print(f"{source:34}accuracy  macro-F1  band  accuracy on polar rows")
            for stage, (tuning, scores) in ablation(model, [train, rows], dimensions, seeds, grown):
                bands = BANDS if "neutral" in train.labels else [0.0]
                band = bands[int(np.argmax([quality(train.labels, tuning, band)[1] for band in bands]))]
                accuracy, f1 = quality(rows.labels, scores, band)
                signs, _ = quality(np.array(rows.labels)[polar].tolist(), scores[polar], 0)
                print(f"{stage:34}{accuracy:8.3f}{f1:10.3f}{band:6.2f}{signs:10.3f}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--train", action="store_true", help="score the training rows")
    parser.add_argument("--coverage", action="store_true", help="measure coverage, not accuracy")
    arguments = parser.parse_args()
    with progress.silenced():
        (coverage if arguments.coverage else accuracy_by_stage)(arguments.train)
