"""What a report calls scores, models and settings, and how it says what was measured."""

from typing import Any

from kerasenti.plotting.labels import model_title
from kerasenti.plotting.messages import N_, _, class_name, current_language, listed, sentences, stored
from kerasenti.settings.showing import shown
from kerasenti.study.stats.scores import VARIANT, StudyScores

_FACTORS = {
    "model": N_("Model"),
    "variant": N_("Variant"),
    "vocab_size": N_("Vocabulary size (words)"),
    "max_length": N_("Sequence length (tokens)"),
    "min_length": N_("Shortest training text (characters)"),
    "dropout": N_("Dropout rate"),
    "learning_rate": N_("Learning rate"),
    "encoder_learning_rate": N_("Learning rate of the encoder"),
    "batch_size": N_("Batch size"),
    "epoch": N_("Epoch"),
    "epochs": N_("Epochs"),
    "patience": N_("Early-stopping patience"),
    "validation": N_("Validation share"),
    "optimizer": N_("Optimiser"),
    "loss": N_("Loss function"),
    "schedule": N_("Learning-rate schedule"),
    "warmup": N_("Warm-up"),
    "weight_decay": N_("Weight decay"),
    "adversarial": N_("Adversarial perturbation"),
    "average_weights": N_("Weight averaging"),
    "class_weight": N_("Class weights"),
    "seed": N_("Random seed"),
    "segmenter": N_("Word segmenter"),
    "stopwords": N_("Stop words"),
    "punctuation": N_("Punctuation kept"),
    "chinese_only": N_("Chinese words only"),
    "lexicon": N_("Sentiment lexicon"),
    "embedding": N_("Word vectors"),
    "embedding_dim": N_("Word vector dimension"),
    "embedding_scale": N_("Word vector scale"),
    "train_embedding": N_("Word vectors fine-tuned"),
    "own_text": N_("Vectors trained on the corpus"),
    "filters": N_("Filters"),
    "widths": N_("Kernel sizes"),
    "units": N_("Hidden units"),
    "pooling": N_("Pooling"),
    "attention": N_("Attention"),
    "bert": N_("Pretrained encoder"),
    "bert_layers": N_("BERT layers"),
    "tuned_layers": N_("Fine-tuned layers"),
    "C": N_("Penalty C"),
    "k": N_("k of k-max pooling"),
}
# Values of settings that are ordinary words.
_WORDS = (
    *(N_("true"), N_("false"), N_("none"), N_("all"), N_("auto"), N_("mean"), N_("max"), N_("random")),
    *(N_("induced"), N_("window"), N_("global"), N_("constant"), N_("linear"), N_("cosine")),
)


def factor_title(factor: str) -> str:
    """A setting of a user's own builder keeps its name."""
    return _(_FACTORS[factor]) if factor in _FACTORS else factor


def value_title(factor: str, value: Any) -> str:
    text = shown(value)
    if factor == "model":
        return model_title(text)
    if factor == VARIANT:
        return _("Full model") if text == "full" else text
    if type(value) is int:
        return f"{value:,}"
    return _(text) if text in _WORDS else text


def setting_name(factor: str) -> str:
    """In English, a setting's name as it is typed. In another language, its title."""
    return factor if current_language() == "en" else factor_title(factor)


def label_title(label: str) -> str:
    """A configuration's or a series' label, such as "svm, C=1", as a table or a legend shows it."""
    parts = []
    for part in label.split(", "):
        factor, is_setting, value = part.partition("=")
        if not is_setting:
            parts.append(_("Full model") if part == "full" else model_title(part))
        elif factor == VARIANT:
            parts.append(value_title(factor, value))
        else:
            parts.append(f"{setting_name(factor)}={value_title(factor, value)}")
    return listed(parts)


def score_title(scores: StudyScores, score: str | None = None) -> str:
    """A heading that says which class precision, recall and F1 are of, or that they are macro averages."""
    score = score or scores.metric
    if score.endswith("_unseen"):
        return _("{score}, unseen", score=score_title(scores, score.removesuffix("_unseen")))
    titles = {"accuracy": _("Accuracy"), "macro_f1": _("Macro-F1"), "auc": _("AUC")}
    if scores.positive is None:
        titles |= {"precision": _("Macro precision"), "recall": _("Macro recall"), "f1": _("Macro-F1")}
    else:
        name = class_name(scores.classes[scores.positive])
        titles |= {
            "precision": _("Precision ({name})", name=name),
            "recall": _("Recall ({name})", name=name),
            "f1": _("F1 ({name})", name=name),
        }
    return titles[score]


def percent_axis(scores: StudyScores, score: str | None = None) -> str:
    return _("{score} (%)", score=score_title(scores, score))


def source(scores: StudyScores) -> str:
    """The corpus, its size and the protocol, which begin every caption."""
    study = scores.study
    corpus = study["corpus"]
    if study["corpus_note"]:
        corpus = _("{text} ({remark})", text=corpus, remark=stored(study["corpus_note"]))
    protocol = [
        {
            "kfold": _("{folds}-fold cross-validation", folds=scores.folds),
            "5x2": _("5x2 cross-validation"),
            "holdout": _("{share:.0%} held out", share=study["test_share"] or 0),
            "official": _("the official split"),
        }[study["protocol"]]
    ]
    if scores.seeds > 1:
        protocol.append(_("mean of {seeds} seeds", seeds=scores.seeds))
    if study["leaky"]:
        protocol.append(_("LEAKY: repeated texts are in both the training and the test rows"))
    rows = sum(study["labels"].values())
    return sentences(
        _(
            "Corpus: {corpus}, {rows:,} rows; {protocol}.",
            corpus=corpus,
            rows=rows,
            protocol=listed(protocol),
        ),
        _("UNFINISHED: {runs} of the runs have no result.", runs=scores.unfinished)
        if scores.unfinished
        else "",
    )
