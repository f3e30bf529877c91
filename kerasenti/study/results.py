"""A study's results, as Python users meet them."""

import os
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from kerasenti.datasets import Corpus, catalogue
from kerasenti.study import predictions
from kerasenti.study.run.data import corpus_digest, select
from kerasenti.study.run.description import winner
from kerasenti.study.spec.claims import from_table
from kerasenti.study.spec.configuration import Configuration
from kerasenti.study.spec.plan import Selection
from kerasenti.study.stats import comparisons
from kerasenti.study.stats.naming import number_of
from kerasenti.study.stats.scores import StudyScores
from kerasenti.study.stats.significance import Difference
from kerasenti.support.errors import KerasentiError

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

    from kerasenti.classifier import SentimentClassifier

CorpusSource = Corpus | str | os.PathLike[str] | None

_RUN_AGAIN = "Run the study again, and use the results that it returns."


class Results(StudyScores):
    """What `Study.run` returns. `Results(folder)` opens those of an earlier run.

    Args:
        folder: A study's folder.
        corpus: The study's rows, if they are already in memory.
        trained: The configurations themselves, since the store keeps only a label of a builder or a Keras
            object. For a search, it is the winner alone.

    Example:
        results = Study("hotel", sweep={"model": ["nb", "svm"]}).run("figures/baselines")
        results.compare("svm", "nb").p
        results.errors().head(20)
        results.best_model().save("checkpoints/hotel")
    """

    def __init__(
        self, folder: str | Path, corpus: Corpus | None = None, trained: Sequence[Configuration] = ()
    ) -> None:
        super().__init__(folder)
        self._corpus, self._trained = corpus, trained

    def __repr__(self) -> str:
        return f"Results({str(self.folder)!r})"

    def _repr_html_(self) -> str:
        from kerasenti.study.report.notebook import results_html

        return results_html(self)

    @cached_property
    def frame(self) -> "pd.DataFrame":
        """`results.csv` as a DataFrame."""
        import pandas as pd

        header, rows = self.table()
        return pd.DataFrame(rows, columns=header)

    def plot(self, what: str, ax: "Axes | None" = None) -> "Axes":
        """Draw one of the report's figures, such as a swept factor or `calibration`, and return its axes."""
        from kerasenti.study.report.notebook import plot

        return plot(self, what, ax)

    def compare(self, first: str, second: str) -> Difference:
        """`first` − `second` in the study's metric, with an interval and a p-value.

        It is not corrected for other comparisons. Name a configuration by any of its factors, as in "svm",
        "dropout=0.2", "no lexicon" or "cnn, dropout=0.2".
        """
        ours, theirs = (comparisons.Side(number_of(self, name)) for name in (first, second))
        return comparisons.difference(self, ours, theirs)

    def predictions(self, corpus: CorpusSource = None) -> "pd.DataFrame":
        """Every test row of every run.

        Args:
            corpus: The study's corpus. It is needed only if its file has moved, or if the study was given a
                `Corpus` and these results were opened from their folder.

        Returns:
            The columns `configuration`, `fold`, `seed`, `row` (its number in your file), `text`, `true`,
            `prediction`, and `p_LABEL` for each class.
        """
        return predictions.prediction_frame(self, self._rows(corpus))

    def errors(self, configuration: str | None = None, corpus: CorpusSource = None) -> "pd.DataFrame":
        """A configuration's errors, the most confident first. For the best one, this is `errors.csv`."""
        import pandas as pd

        number = self._best() if configuration is None else number_of(self, configuration)
        header, rows = predictions.confident_errors(self, number, self._rows(corpus))
        return pd.DataFrame(rows, columns=header)

    @property
    def best(self) -> dict[str, Any]:
        """The `model` and settings with the highest mean `metric`.

        For a search, they are those of the fold's winner that had the highest validation score.
        """
        number = self._best()
        if self._trained:
            return self._trained[number].values
        if self.search:
            winners = self.winners
            return dict(self.search.chosen[winners.index(winner([each for each in winners if each]))])
        return {"model": self.configurations[number]["model"], **self.configurations[number]["settings"]}

    def best_model(self, corpus: CorpusSource = None) -> "SentimentClassifier":
        """A model with the `best` settings, fitted on all the study's rows.

        Under the `official` protocol it is fitted on the train part, so the test part can still test it.
        """
        from kerasenti.classifier import SentimentClassifier

        if not self._trained and self.configurations[self._best()]["python_only"]:
            raise KerasentiError(f"The store has only the name of your builder or Keras object. {_RUN_AGAIN}")
        rows = self._rows(corpus)
        if self.study["protocol"] == "official":
            rows = rows.training_part()
        return SentimentClassifier(**Configuration.of(self.best).values).fit(rows.texts, rows.labels)

    def _best(self) -> int:
        if (number := self.best_number) is None:
            raise KerasentiError(" ".join(["None of the study's runs has a result.", *self.failures[:1]]))
        return number

    def _rows(self, source: CorpusSource) -> Corpus:
        """The study's rows with their texts, checked to be the very ones that it ran on."""
        if source is None and self._corpus is not None:
            return self._corpus
        origin = self.study["origin"]
        if not origin:
            raise KerasentiError(
                f"{self.folder} is of format 1, which does not record its rows. {_RUN_AGAIN}"
            )
        keys = dict(origin["selection"])
        if source is not None:
            keys["corpus"] = source
        elif not isinstance(keys.get("corpus"), str):
            raise KerasentiError("This study's rows were not read from a file. Give them as corpus=.")
        elif keys["corpus"] not in catalogue.entries():
            keys["corpus"] = (self.folder.resolve() / keys["corpus"]).resolve()
            if not keys["corpus"].exists():
                raise KerasentiError(
                    f"The corpus is no longer at {keys['corpus']}. Give its path as corpus=."
                )
        corpus = select(from_table(Selection, keys))
        if corpus_digest(corpus) != origin["digest"]:
            raise KerasentiError(
                f"The rows of {corpus.name} are not those that the study ran on. "
                "Give the original as corpus=, or run the study again."
            )
        self._corpus = corpus
        return corpus
