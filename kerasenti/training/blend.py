"""`fast` and `accurate`: linear models and networks, weighed on rows that they were not trained on."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

import numpy as np

from kerasenti.datasets import splits
from kerasenti.runtime.channels import CHANNELS, symbols
from kerasenti.runtime.ngrams import Ngrams, as_fitted_on
from kerasenti.settings import Settings, preset
from kerasenti.support import progress
from kerasenti.text import Lexicon, Tokenizer, Vocabulary
from kerasenti.training import forecast as timing
from kerasenti.training import members, stacking, words
from kerasenti.training.families import family
from kerasenti.training.job import Fitted, Job, read_json, write_json
from kerasenti.training.learners import Arrays
from kerasenti.training.views import VIEWS, fit_views, view_margins

_ARRAYS, _MEMBERS = "arrays.npz", "members.json"
_MIN_COUNT = 2
_LINEAR_SHARE = 2.0


@dataclass
class Blend(Fitted):
    """Each of `networks` is one design, trained once for each split. `members` describes them."""

    tokenizer: Tokenizer
    lexicon: Lexicon
    vocabulary: Vocabulary
    facts: dict[str, int] = field(default_factory=dict)
    arrays: Arrays = field(default_factory=dict)
    members: list[dict[str, Any]] = field(default_factory=list)
    networks: list[list[Fitted]] = field(default_factory=list)

    @classmethod
    def fit(cls, job: Job) -> Self:
        settings, train = job.settings, job.train
        tokenizer = Tokenizer(strip_html=settings["strip_html"])
        model = cls(tokenizer, {}, Vocabulary.fit(map(tokenizer, train.texts)))
        parts, designs = members.held_out_splits(job), members.designs(job)
        jobs = [members.member_job(job, design) for design in designs]
        if progress.is_shown() and any(preset(each.model)["family"] == "bert" for each in jobs):
            seconds = timing.Forecast().seconds(job)
            progress.say(f"Expected time on this machine: about {progress.roughly(seconds)}.")
        margins = np.concatenate(
            [model._fit_linear(job, parts), *(model._fit_network(each, parts) for each in jobs)], axis=1
        )
        start = [_LINEAR_SHARE / (VIEWS * len(CHANNELS)) / (2 if jobs else 1)] * VIEWS * len(CHANNELS)
        held = train.take(np.concatenate([np.empty(0, int), *(held for _, held in parts)]))
        model.arrays["weights"] = stacking.fit_weights(
            margins,
            held.targets,
            job.weights(held),
            np.array(start + [design["weight"] for design in designs]),
        )
        if parts:
            right = stacking.blend(margins, model.arrays["weights"]).argmax(axis=1) == held.targets
            progress.say(
                f"Accuracy is about {right.mean():.0%}, on the {len(right):,} rows that weighed the members."
            )
        return model

    def _fit_linear(self, job: Job, parts: Sequence[splits.Split]) -> np.ndarray:
        """Fit on all the rows, and return the margins that fits on each split give its held rows."""
        targets, classes, seed = job.train.targets, len(job.polarities), job.settings["seed"]
        weights, margins = job.weights(job.train), []
        with progress.bar("Linear models", len(CHANNELS)) as advance:
            channels = symbols(job.train.texts, self.tokenizer, self.vocabulary)
            for (name, longest), rows in zip(CHANNELS.items(), channels, strict=True):
                ngrams, x = Ngrams.fit(rows, longest, _MIN_COUNT, tfidf=True)
                fitted = {
                    "keys": ngrams.keys,
                    "idf": ngrams.idf,
                    **fit_views(x, targets, weights, classes, seed),
                }
                self.arrays |= {f"{name}_{key}": array for key, array in fitted.items()}
                trials = [np.empty((0, VIEWS, classes))]
                for kept, held in parts:
                    # An n-gram that only the held rows made common would be unknown in a new row.
                    known = as_fitted_on(x, kept, _MIN_COUNT)
                    trial = fit_views(known[kept], targets[kept], weights[kept], classes, seed)
                    trials.append(view_margins(trial, known[held]))
                margins.append(np.concatenate(trials))
                advance(1)
        return np.concatenate(margins, axis=1)

    def _fit_network(self, job: Job, parts: Sequence[splits.Split]) -> np.ndarray:
        copies, margins = [], [np.empty((0, len(job.polarities)))]
        for number, (kept, held) in enumerate(parts or [(np.arange(len(job.train.texts)), np.empty(0, int))]):
            progress.say(f"Network {len(self.networks) + 1}, copy {number + 1} of {len(parts) or 1}.")
            own = replace(job, train=job.train.take(kept), vector_texts=job.train.texts)
            copies.append(family(preset(job.model)["family"]).fit(own))
            if len(held):
                margins.append(_margins(copies[-1], job.train.take(held).texts))
        self.networks.append(copies)
        self.members.append(
            {
                "family": preset(job.model)["family"],
                "settings": job.settings,
                "facts": [copy.facts for copy in copies],
            }
        )
        return np.concatenate(margins)[:, None]

    def probabilities(self, texts: Sequence[str]) -> np.ndarray:
        margins = []
        for (name, longest), rows in zip(
            CHANNELS.items(), symbols(texts, self.tokenizer, self.vocabulary), strict=True
        ):
            own = {key.removeprefix(f"{name}_"): array for key, array in self.arrays.items()}
            margins.append(view_margins(own, Ngrams(own["keys"], own["idf"], longest).transform(rows)))
        margins += [
            np.mean([_margins(copy, texts) for copy in each], axis=0)[:, None] for each in self.networks
        ]
        return stacking.blend(np.concatenate(margins, axis=1), self.arrays["weights"])

    def save(self, folder: Path) -> None:
        words.save_words(folder, self.tokenizer, self.lexicon, self.vocabulary.words)
        np.savez(folder / _ARRAYS, allow_pickle=False, **self.arrays)
        write_json(folder / _MEMBERS, self.members)
        for design, copies in enumerate(self.networks):
            for number, copy in enumerate(copies):
                (own := folder / f"network-{design}-{number}").mkdir()
                copy.save(own)

    @classmethod
    def load(cls, folder: Path, settings: Settings, facts: dict[str, int]) -> Self:
        described = read_json(folder / _MEMBERS)
        networks = [
            [
                family(member["family"]).load(folder / f"network-{design}-{number}", member["settings"], own)
                for number, own in enumerate(member["facts"])
            ]
            for design, member in enumerate(described)
        ]
        with np.load(folder / _ARRAYS, allow_pickle=False) as arrays:
            return cls(*words.load_words(folder), facts, dict(arrays), described, networks)


def _margins(network: Fitted, texts: Sequence[str]) -> np.ndarray:
    return np.log(np.maximum(network.probabilities(texts), 1e-5))
