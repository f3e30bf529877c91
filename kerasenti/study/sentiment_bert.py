"""The sentiment BERT of a paper's study. It never sees the study's rows, so all the folds can share it."""

from dataclasses import asdict, replace

from kerasenti.settings.declaring import parse
from kerasenti.settings.pretraining import PretrainSettings
from kerasenti.study.run import data
from kerasenti.study.spec.paper import Pretraining
from kerasenti.study.study import Study
from kerasenti.support.digests import digest
from kerasenti.support.paths import CHECKPOINTS


class SentimentBert:
    """It starts from the study's own `bert`, and is kept in `checkpoints/` for later runs."""

    def __init__(self, recipe: Pretraining, study: Study, loaded: data.Loaded | None = None) -> None:
        self._corpora, self._study, self._rows = recipe.corpora, study, data.select(study, loaded)
        start = {"bert": study.settings["bert"]} if "bert" in study.settings else {}
        self._settings = asdict(parse(PretrainSettings, start | recipe.settings))
        key = digest(self._corpora, self._settings, data.corpus_digest(self._rows))
        self.folder = CHECKPOINTS / f"sentiment-bert-{key[:8]}"

    @property
    def is_trained(self) -> bool:
        from kerasenti.bert.layout import missing_part

        return not missing_part(self.folder)

    @property
    def study(self) -> Study:
        """The study, with this model as its `bert`."""
        return replace(self._study, settings={**self._study.settings, "bert": self.folder.as_posix()})

    def train(self) -> None:
        from kerasenti.training.pretrain import pretrain

        pretrain(self._corpora, self.folder, exclude=self._rows, **self._settings)
