"""Trains the rule-based scorer: only its lexicon, if that is induced, and the scale of its probabilities."""

import numpy as np

from kerasenti.runtime.lexicon_predictor import LexiconPredictor
from kerasenti.settings.preparing import WordSettings
from kerasenti.support.errors import KerasentiError
from kerasenti.text.rules import rule_score
from kerasenti.training import words
from kerasenti.training.job import Fit, Job
from kerasenti.training.learners import fit_scale

# A sum within this distance of zero is neutral.
_NEUTRAL_BAND = 0.5
# With no neutral class, a sum of zero goes to the larger class.
_TIE_BREAK = 1e-3


def fit(job: Job[WordSettings]) -> Fit:
    signs, targets = np.array(job.classes.require_polarities("the lexicon model")), job.train.targets
    if sorted(signs) not in ([-1, 1], [-1, 0, 1]):
        raise KerasentiError(
            "The lexicon model tells negative from positive, and optionally neutral. "
            "Use two or three such classes, or another model."
        )
    tokenizer, lexicon, documents = words.fit_words(job)
    intercepts = np.where(signs == 0, _NEUTRAL_BAND, 0) + _TIE_BREAK * np.bincount(targets) / len(targets)
    sums = np.array([[rule_score(document, lexicon)] for document in documents])
    scale = fit_scale(sums * signs + intercepts, targets, job.weights(job.train))
    line = {"coefficients": signs[None], "intercepts": intercepts, "scale": np.array(scale)}
    return Fit(LexiconPredictor(tokenizer, lexicon, line))
