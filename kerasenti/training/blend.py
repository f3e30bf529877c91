"""Trains `fast` or `accurate`: linear models and networks, stacked on rows that they were not trained on."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from scipy import stats

from kerasenti.datasets.splits import Split
from kerasenti.runtime.blend_predictor import BlendPredictor, network_margins
from kerasenti.runtime.channels import CHANNELS, MODELS_PER_CHANNEL
from kerasenti.settings.families import BlendSettings
from kerasenti.support import progress
from kerasenti.text import Tokenizer, Vocabulary
from kerasenti.text.repeats import repeat_groups
from kerasenti.training import forecast, members, stacking
from kerasenti.training.dispatch import fit_one
from kerasenti.training.job import BlendCorpus, Fit, Job, Rows
from kerasenti.training.linear_members import fit_channels

_LINEAR_MEMBERS = MODELS_PER_CHANNEL * len(CHANNELS)
_STACKING_FOLDS = 5


def fit(job: Job[BlendSettings]) -> Fit:
    tokenizer, texts = Tokenizer(strip_html=job.settings.strip_html), job.train.texts
    cleaned = [tokenizer.clean(text) for text in texts]
    segmented = [tokenizer.segment(text) for text in cleaned]
    blend = BlendPredictor(tokenizer, {}, Vocabulary.fit(map(tokenizer.tokens, segmented)))

    parts, chosen = members.held_out_splits(job), members.members_for(job)
    corpus = BlendCorpus(segmented, dict(zip(texts, segmented, strict=True)))
    jobs = [replace(members.member_job(job, member), blend_corpus=corpus) for member in chosen]
    if progress.is_shown() and any(each.model.family == "bert" for each in jobs):
        progress.say(
            f"Expected time on this machine: about {progress.roughly(forecast.Forecast().seconds(job))}."
        )

    blend.arrays, linear_margins = fit_channels(job, blend.symbols(cleaned, segmented), parts)
    margins = np.concatenate([linear_margins, *(_fit_copies(blend, each, parts) for each in jobs)], axis=1)

    # The linear members start with a total weight of 1 beside networks, and of 2 without them.
    linear_weight = (1 if chosen else 2) / _LINEAR_MEMBERS
    start = np.array([linear_weight] * _LINEAR_MEMBERS + [member.weight for member in chosen])
    held = job.train.take(np.concatenate([np.empty(0, int), *(rows for _, rows in parts)]))
    blend.arrays["weights"] = stacking.fit_weights(margins, held.targets, job.weights(held), start)
    if parts and progress.is_shown():
        _say_accuracy(margins, held, job.weights(held), start)
    return Fit(blend)


def _fit_copies(blend: BlendPredictor, job: Job[Any], parts: Sequence[Split]) -> np.ndarray:
    """Add a copy of the network for each split, and return the margins that each gives its held rows."""
    assert job.blend_corpus
    every_row = np.arange(len(job.train.texts)), np.empty(0, int)
    copies, margins = [], [np.empty((0, len(job.classes)))]
    for number, (kept, held) in enumerate(parts or [every_row], 1):
        progress.say(f"Network {len(blend.networks) + 1}, copy {number} of {len(parts) or 1}.")
        copies.append(fit_one(replace(job, train=job.train.take(kept))))
        if len(held):
            words = [job.blend_corpus.segmented[row] for row in held]
            margins.append(network_margins(copies[-1].predictor, job.train.take(held).texts, words))
    blend.networks.append([copy.predictor for copy in copies])
    facts = [copy.facts for copy in copies]
    blend.members.append({"family": job.model.family, "settings": dict(job.values), "facts": facts})
    return np.concatenate(margins)[:, None]


def _say_accuracy(margins: np.ndarray, held: Rows, row_weights: np.ndarray, start: np.ndarray) -> None:
    groups = repeat_groups(held.texts)  # The held rows come split by split, so these folds follow the splits.
    folds = groups * _STACKING_FOLDS // (groups.max() + 1)
    right = (
        stacking.cross_fitted_predictions(margins, held.targets, row_weights, start, folds) == held.targets
    )
    low, high = stats.binomtest(int(right.sum()), len(right)).proportion_ci(method="wilson")
    progress.say(
        f"Accuracy on {len(right):,} held-out rows: {right.mean():.1%} "
        f"(95% interval: {low:.1%} to {high:.1%})."
    )
