"""What word models share: a tokenizer, a lexicon and word vectors, fitted on training rows alone."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from kerasenti.datasets import catalogue
from kerasenti.datasets.streaming import stream_texts
from kerasenti.embeddings import load_vectors
from kerasenti.support.files import read_text
from kerasenti.text import Lexicon, Tokenizer, Vocabulary, induce_lexicon, read_dutir, read_lexicon
from kerasenti.text.repeats import repeat_key
from kerasenti.training.job import Job, read_json, write_json

Documents = list[list[str]]


def fixed_lexicon(source: str) -> Lexicon:
    """`dutir` or a file. `none` and `induced` have no fixed words."""
    if source in ("none", "induced"):
        return {}
    return _dutir(catalogue.fetch("dutir")[0]) if source == "dutir" else read_lexicon(Path(source))


_dutir = lru_cache(maxsize=1)(read_dutir)


def stop_list(source: str) -> tuple[str, ...]:
    if source == "none":
        return ()
    path = catalogue.fetch(source)[0] if source in catalogue.entries() else Path(source)
    return tuple(read_text(path).split())


def make_tokenizer(settings: Mapping[str, Any]) -> tuple[Tokenizer, Lexicon]:
    """The tokenizer that the settings describe, and the fixed lexicon whose words it keeps whole."""
    lexicon = fixed_lexicon(settings["lexicon"])
    filters = {name: settings[name] for name in ("strip_html", "punctuation", "chinese_only")}
    filters["characters"] = settings.get("tokens") == "characters"
    return Tokenizer(tuple(lexicon), stop_list(settings["stopwords"]), **filters), lexicon


def fit_words(job: Job) -> tuple[Tokenizer, Lexicon, Documents]:
    """The tokenizer, the lexicon and the tokenized training rows."""
    tokenizer, lexicon = make_tokenizer(job.settings)
    if job.settings.get("tokens") == "subwords":
        tokenizer = tokenizer.spelling_rare_words(job.vector_texts or job.train.texts)
    documents = tokenizer.tokenize(job.train.texts)
    if job.settings["lexicon"] == "induced":
        lexicon = induce_lexicon(
            documents,
            [job.polarities[target] for target in job.train.targets],
            job.settings["lexicon_evidence"],
        )
    return tokenizer, lexicon, documents


def fit_vectors(job: Job, tokenizer: Tokenizer, documents: Documents) -> tuple[Vocabulary, np.ndarray]:
    """The thesaurus and its vectors. Unlabelled text that repeats any row of the job is left out."""
    vocabulary = Vocabulary.fit(documents, job.settings["vocab_size"])
    documents = tokenizer.tokenize(job.vector_texts) or documents
    if job.settings["unlabelled"] and job.settings["embedding"] in ("cbow", "skipgram", "fasttext"):
        ours = {repeat_key(text) for rows in job.parts.values() for text in rows.texts}
        extra = (text for source in job.settings["unlabelled"] for text in stream_texts(source))
        others = tokenizer.tokenize(text for text in extra if repeat_key(text) not in ours)
        documents = documents + others if job.settings["own_text"] else others
    return vocabulary, load_vectors(vocabulary, documents, job.settings)


def sentiment_weights(vocabulary: Vocabulary, lexicon: Lexicon) -> np.ndarray:
    """The SLCABG paper's eq. 1 for each id: a lexicon word's signed intensity, and 1 for any other."""
    return np.array([1, 1, *(lexicon.get(word, 1) for word in vocabulary.words)], dtype=np.float32)


def save_words(folder: Path, tokenizer: Tokenizer, lexicon: Lexicon, words: Sequence[str] = ()) -> None:
    write_json(
        folder / "words.json", {"tokenizer": tokenizer.get_config(), "lexicon": lexicon, "vocabulary": words}
    )


def load_words(folder: Path) -> tuple[Tokenizer, Lexicon, Vocabulary]:
    saved = read_json(folder / "words.json")
    return Tokenizer.from_config(saved["tokenizer"]), saved["lexicon"], Vocabulary(saved["vocabulary"])
