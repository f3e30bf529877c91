"""Unlabelled text from any source, one text at a time."""

import bz2
import os
import re
from collections.abc import Iterator
from pathlib import Path

from kerasenti.datasets import catalogue
from kerasenti.datasets.corpus import Corpus
from kerasenti.datasets.loading import load_corpus
from kerasenti.datasets.reading import open_table
from kerasenti.support.errors import KerasentiError
from kerasenti.tables.archives import is_folder
from kerasenti.text import is_empty
from kerasenti.text.repeats import repeat_key
from kerasenti.text.traditional import simplify

# Chinese Wikipedia writes a word that differs by region as -{zh-cn:软件; zh-tw:軟體}-.
_VARIANTS = re.compile(r"-\{(.*?)\}-")
_SIMPLIFIED = re.compile(r"zh-(?:cn|hans):([^;]*)")
_DUMP = re.compile(r"\.xml(-p\d+p\d+)?(\.bz2)?$", re.IGNORECASE)


def stream_texts(
    source: Corpus | str | os.PathLike[str],
    text_column: str | int | None = None,
    encoding: str | None = None,
    with_test: bool = False,
) -> Iterator[str]:
    """The texts of a corpus, a folder, a file or a Wikipedia dump. Files are streamed.

    A source that does not exist is refused at once. A corpus with an official split gives no text of its
    test part, unless `with_test`.
    """
    if isinstance(source, Corpus):
        corpus = source
    elif source in catalogue.entries():
        corpus = load_corpus(str(source), labelled=False)
    elif str(path := Path(source).expanduser()) == "-" or (path.is_file() and not is_folder(path)):
        return _wikipedia(path) if _DUMP.search(path.name) else _table(path, text_column, encoding)
    else:
        corpus = load_corpus(os.fspath(source), text_column=text_column, encoding=encoding, labelled=False)
    if with_test or "test" not in (corpus.split or ()):
        return iter(corpus.texts)
    tested = set(map(repeat_key, corpus.test_part().texts))
    return (text for text in corpus.texts if repeat_key(text) not in tested)


def _table(source: str | Path, text_column: str | int | None, encoding: str | None) -> Iterator[str]:
    with open_table(source, text_column=text_column, encoding=encoding) as table:
        yield from (text for row in table.rows if not is_empty(text := row[table.text_index].strip()))


def _wikipedia(path: Path) -> Iterator[str]:
    """The articles' paragraphs, without markup and in simplified characters."""
    from xml.etree.ElementTree import ParseError

    try:
        from gensim.corpora.wikicorpus import extract_pages, filter_wiki
    except ModuleNotFoundError as error:
        raise KerasentiError(
            f"Reading the Wikipedia dump {path} needs gensim. Install it with "
            "`conda install -c conda-forge gensim`, or give the articles as a text file."
        ) from error

    def mainland(match: re.Match[str]) -> str:
        choice = _SIMPLIFIED.search(match[1])
        return choice[1] if choice else match[1].partition(";")[0].rpartition(":")[2]

    try:
        with bz2.open(path) if path.suffix.lower() == ".bz2" else path.open("rb") as dump:
            for _, markup, _ in extract_pages(dump, filter_namespaces=("0",)):
                if markup and not markup.lstrip().upper().startswith(("#REDIRECT", "#重定向")):
                    plain = filter_wiki(_VARIANTS.sub(mainland, markup)).replace("'''", "").replace("''", "")
                    yield from (line for raw in simplify(plain).splitlines() if (line := raw.strip(" =*#:;")))
    except (ParseError, EOFError, OSError, ValueError) as error:
        raise KerasentiError(
            f"{path} is not a complete Wikipedia dump ({error}). Download it again."
        ) from error
