"""Several corpora as one, for training."""

from collections.abc import Sequence
from dataclasses import replace

from kerasenti.datasets.classes import Classes
from kerasenti.datasets.corpus import Corpus, joined, without, without_repeats
from kerasenti.datasets.label_words import POLARITIES
from kerasenti.support.errors import KerasentiError
from kerasenti.text.repeats import repeat_key


def join_for_training(corpora: Sequence[Corpus], keep_repeats: bool = False) -> Corpus:
    """The training parts of these corpora, without any text that one of them is tested on."""
    parts = []
    held_out: set[str] = set()
    for corpus, names in zip(corpora, _common_names(corpora), strict=True):
        part = corpus.training_part()
        if part.split and {"dev", "test"} & (set(corpus.split or ()) - set(part.split)):
            held_out.update(map(repeat_key, corpus.test_part().texts))
        parts.append(
            replace(
                part,
                labels=[names[label] for label in part.labels],
                columns=part.columns | {"corpus": [corpus.name] * len(part)},
                split=None,
                notes=_notes(corpus, part),
            )
        )
    whole = joined(" + ".join(corpus.name for corpus in corpora), parts)
    if held_out:
        whole = without(whole, ["tested" if repeat_key(text) in held_out else "" for text in whole.texts])
    # In a corpus of opinions, a text has a row for each of its aspects.
    if not keep_repeats and not all("dimension" in corpus.columns for corpus in corpora):
        whole = without_repeats(whole)
    return whole


def _notes(corpus: Corpus, part: Corpus) -> list[str]:
    used = f"the {len(part):,} rows of its {part.split[0]} part" if part.split else f"{len(part):,} rows"
    return [" ".join([f"From {corpus.name}: {used}.", *corpus.notes])]


def _common_names(corpora: Sequence[Corpus]) -> list[dict[object, str]]:
    """For each corpus, its labels' names among all. 喜欢 beside "positive" becomes "positive"."""
    for corpus in corpora:
        if not corpus.labels:
            raise KerasentiError(f"{corpus.name} has no labels, so it cannot be trained on. Leave it out.")
    each = [Classes.of(corpus.labels) for corpus in corpora]
    everything = {name for classes in each for name in classes.names}
    one_has_all = any(set(classes.names) == everything for classes in each)
    if one_has_all or all(classes.polarities is None for classes in each):
        return [dict(zip(classes.values, classes.names, strict=True)) for classes in each]
    for corpus, classes in zip(corpora, each, strict=True):
        classes.require_polarities(f"Joining {corpus.name} to the others")
    return [
        {
            value: POLARITIES[(level or 0) + 2]
            for value, level in zip(each_one.values, each_one.levels, strict=True)
        }
        for each_one in each
    ]
