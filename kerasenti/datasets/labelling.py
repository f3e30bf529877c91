"""Reading the labels of a corpus's files, each by its own scheme."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from kerasenti.datasets.corpus import without
from kerasenti.datasets.label_words import POLARITIES, is_missing, label_key, number_in, word_level
from kerasenti.datasets.reading import FileRows
from kerasenti.datasets.schemes import Scheme, commonest_first, find_scheme, mapping_note, some
from kerasenti.support.errors import KerasentiError
from kerasenti.text import is_empty


@dataclass(frozen=True)
class Labelling:
    """The user's choices for reading labels. See `load_corpus`.

    With `shared`, the choices are for several corpora at once, and need not apply to this one.
    """

    stars: int = 2
    meanings: Mapping[str, str] = field(default_factory=dict)
    classes: Sequence[str] = ()
    zero_is_negative: bool = False
    shared: bool = False

    def apply(self, files: Sequence[FileRows]) -> list[Scheme]:
        """Drop the rows that lack a text or a label, and turn the labels into class names."""
        any_labels = any(file.corpus.labels for file in files)
        for file in files:
            _drop_gaps(file, any_labels)
        groups = self._groups([file for file in files if file.corpus.labels])
        schemes = [self._scheme(group) for group in groups]
        if not self.classes and any({"negative", "positive"} == set(each.names.values()) for each in schemes):
            schemes = list(map(_with_standard_names, schemes))
        for group, scheme in zip(groups, schemes, strict=True):
            for file in group:
                names = [scheme.names[label] for label in file.corpus.labels]
                file.corpus.labels = names
                file.corpus = without(file.corpus, ["" if name else "unlabelled" for name in names])
            if scheme.note:
                group[-1].corpus.notes.append(scheme.note)
        return schemes

    def check_used(self, schemes: Sequence[Scheme], name: str) -> None:
        """Refuse a choice that has had no effect."""
        if not schemes:
            return
        if self.stars != 2 and not any(scheme.has_stars for scheme in schemes):
            raise KerasentiError(f"--stars {self.stars} has no effect, as {name} has no stars. Leave it out.")
        labels = {label: meaning for scheme in schemes for label, meaning in scheme.names.items()}
        unused = sorted(
            self.meanings.keys() - set(map(label_key, labels)) - set(map(label_key, self.classes))
        )
        any_unknown = any(meaning and word_level(meaning) is None for meaning in labels.values())
        if unused and (any_unknown or (len(unused) == len(self.meanings) and not self.classes)):
            raise KerasentiError(
                f"--labels names {some(unused)}, but the labels of {name} are {some(labels)}. Correct it."
            )

    def _scheme(self, files: Sequence[FileRows]) -> Scheme:
        labels = commonest_first(label for file in files for label in file.corpus.labels)
        meanings = self.meanings
        # Beside a corpus of 0, 1 and 2, the meanings of those three are not for a corpus of 0 and 1.
        numbers = {key for key in meanings if number_in(key) is not None}
        if self.shared and numbers - _keys(files[0]) and replace(self, meanings={})._is_clear(files[0]):
            meanings = {key: name for key, name in meanings.items() if key not in numbers}
        try:
            return find_scheme(
                labels, self.stars, files[0].role, meanings, self.classes, self.zero_is_negative
            )
        except KerasentiError as error:
            raise KerasentiError(f"{some([file.corpus.name for file in files], 200)}: {error}") from None

    def _is_clear(self, file: FileRows) -> bool:
        """Whether a file's labels show their scheme by themselves."""
        try:
            names = self._scheme([file]).names
        except KerasentiError:
            return False
        return len(_keys(file)) > 1 and all(word_level(name) is not None for name in names.values() if name)

    def _groups(self, files: Sequence[FileRows]) -> list[list[FileRows]]:
        """The files that share a scheme.

        A file stands alone, unless it may show only some values of a scheme: it has one label, or labels of
        unknown meaning, or is a part of a split. It then joins files of its kind whose labels include its
        own, or are among them.
        """
        if len(files) == 1:
            return [list(files)]
        groups: list[tuple[set[str], list[FileRows]]] = []
        unclear: dict[tuple[str, bool], list[FileRows]] = {}
        for file in files:
            if self._is_clear(file):
                groups.append((_keys(file), [file]))
            else:
                unclear.setdefault(_kind(file), []).append(file)
        open_groups = [(set().union(*map(_keys, group)), group) for group in unclear.values()]
        open_ids = {id(group) for _, group in open_groups}

        merged: list[tuple[set[str], list[FileRows]]] = []
        for keys, group in sorted(groups + open_groups, key=lambda item: -len(item[0])):
            for larger_keys, larger in merged:
                may_join = group[0].corpus.split or {id(group), id(larger)} & open_ids
                if may_join and keys <= larger_keys and _kind(group[0]) == _kind(larger[0]):
                    larger += group
                    break
            else:
                merged.append((keys, group))
        return [group for _, group in merged]


def _with_standard_names(scheme: Scheme) -> Scheme:
    """Beside a file of negative and positive, a file of 讨厌 and 喜欢 has those same two classes."""
    levels = {name: word_level(name) for name in scheme.names.values()}
    if set(levels.values()) != {-1, 1} or len(levels) != 2 or levels.keys() <= set(POLARITIES):
        return scheme
    names = {label: "positive" if levels[name] == 1 else "negative" for label, name in scheme.names.items()}
    return Scheme(names, mapping_note(names))


def _keys(file: FileRows) -> set[str]:
    return set(map(label_key, set(file.corpus.labels)))


def _kind(file: FileRows) -> tuple[str, bool]:
    return file.role, number_in(file.corpus.labels[0]) is None


def _drop_gaps(file: FileRows, needs_labels: bool) -> None:
    corpus = file.corpus
    corpus.texts = [text.strip().strip("\ufeff").strip() for text in corpus.texts]
    reasons = ["empty" if is_empty(text) else "" for text in corpus.texts]
    if needs_labels:
        corpus.labels = corpus.labels or [""] * len(corpus)
        missing = set(filter(is_missing, set(corpus.labels)))
        for row, label in enumerate(corpus.labels):
            if label in missing and not reasons[row]:
                reasons[row] = "unlabelled"
    file.corpus = without(corpus, reasons)
