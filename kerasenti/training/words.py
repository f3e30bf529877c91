"""What the word models share: a tokenizer, a lexicon and word vectors, fitted on training rows alone."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import chain

import numpy as np

from kerasenti.datasets.streaming import stream_texts
from kerasenti.datasets.word_lists import fixed_lexicon, make_tokenizer
from kerasenti.embeddings import load_vectors
from kerasenti.settings.preparing import VectorSettings, WordSettings
from kerasenti.support import progress
from kerasenti.support.errors import KerasentiError
from kerasenti.text import Lexicon, Tokenizer, Vocabulary, induce_lexicon
from kerasenti.text.repeats import repeat_key
from kerasenti.training.job import Job

Documents = list[list[str]]


def fit_words(job: Job[WordSettings], tokens: str = "words") -> tuple[Tokenizer, Lexicon, Documents]:
    """The tokenizer, the lexicon and the tokenized training rows. `tokens` is the setting of that name."""
    settings = job.settings
    lexicon = fixed_lexicon(settings.lexicon)
    tokenizer = replace(make_tokenizer(settings, lexicon), characters=tokens == "characters")
    if job.blend_corpus:  # Every copy of a blend's network has the same tokenizer.
        corpus = job.blend_corpus
        tokenizer = _once(
            job, (tokens, tokenizer), lambda: _for_tokens(tokenizer, tokens, corpus.segmented, lexicon)
        )
        documents = [tokenizer.tokens(corpus.words_of[text]) for text in job.train.texts]
    elif tokens == "subwords":
        segmented = [tokenizer.segment(tokenizer.clean(text)) for text in job.train.texts]
        tokenizer = _for_tokens(tokenizer, tokens, segmented, lexicon)
        documents = [tokenizer.tokens(words) for words in segmented]
    else:
        documents = tokenizer.tokenize(job.train.texts)
    if settings.lexicon == "induced":
        lexicon = _induced_lexicon(job, documents)
    if settings.lexicon_weights == "z-score" and len(set(lexicon.values())) > 1:
        weights = np.array(list(lexicon.values()))
        lexicon = dict(zip(lexicon, ((weights - weights.mean()) / weights.std()).tolist(), strict=True))
    return tokenizer, lexicon, documents


def _for_tokens(
    tokenizer: Tokenizer, tokens: str, segmented: Sequence[list[str]], lexicon: Lexicon
) -> Tokenizer:
    """With subwords, a rare word of the lexicon also stays whole, so that it keeps its weight."""
    if tokens != "subwords":
        return tokenizer
    common = tokenizer.with_common_words(segmented).whole_words or ()
    in_lexicon = lexicon.keys() & chain.from_iterable(segmented)
    return replace(tokenizer, whole_words=tuple(sorted({*common, *in_lexicon})))


def _once[Result](job: Job[WordSettings], key: object, compute: Callable[[], Result]) -> Result:
    """Do a piece of work for all the networks of a blend."""
    assert job.blend_corpus
    if key not in job.blend_corpus.results:
        job.blend_corpus.results[key] = compute()
    return job.blend_corpus.results[key]


def _induced_lexicon(job: Job[WordSettings], documents: Documents) -> Lexicon:
    polarities = job.classes.polarities
    if polarities is None:
        progress.say("The classes' polarity is unknown, so no lexicon is induced. To get one, use --labels.")
        return {}
    by_row = [polarities[target] for target in job.train.targets]
    return induce_lexicon(documents, by_row, job.settings.lexicon_evidence)


def fit_vectors(
    job: Job[VectorSettings], tokenizer: Tokenizer, vocabulary: Vocabulary, documents: Documents
) -> np.ndarray:
    """A vector for each id. Unlabelled text that repeats any row of the job is left out."""
    settings = job.settings
    if corpus := job.blend_corpus:
        documents = _once(job, tokenizer, lambda: [tokenizer.tokens(words) for words in corpus.segmented])
    if settings.unlabelled:
        ours = {repeat_key(text) for rows in job.parts.values() for text in rows.texts}
        extra = (text for source in settings.unlabelled for text in stream_texts(source))
        others = tokenizer.tokenize(text for text in extra if repeat_key(text) not in ours)
        if not others and not settings.own_text:
            raise KerasentiError(
                "All the unlabelled text repeats this corpus, and own_text is false. Add text."
            )
        documents = documents + others if settings.own_text else others
    return load_vectors(vocabulary, documents, settings)


def sentiment_weights(vocabulary: Vocabulary, lexicon: Lexicon) -> np.ndarray:
    """The SLCABG paper's eq. 1 for each id: a lexicon word's signed intensity, and 1 for any other word."""
    return np.array([1, 1, *(lexicon.get(word, 1) for word in vocabulary.words)], dtype=np.float32)
