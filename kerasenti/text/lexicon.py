"""Sentiment lexicons: word to signed intensity, from -9 to 9."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from kerasenti.support.errors import KerasentiError
from kerasenti.support.files import read_text
from kerasenti.text.cleaning import clean, clean_word
from kerasenti.text.rules import is_rule_word, modifiers
from kerasenti.text.tokenizer import is_punctuation

Lexicon = dict[str, float]

_MIN_ROWS = 3
_MIN_LOG_ODDS = 1.0
_ENTRY = re.compile(r"""["']?(?P<word>.+?)["']?[\s,;:]+["']?(?P<weight>[-+]?\d+(?:[.,]\d+)?)["']?[\s,;]*""")


def read_dutir(path: Path) -> Lexicon:
    """DUTIR as the SLCABG paper builds it: polarity 1 keeps its intensity and polarity 2 negates it.

    A word listed in several senses takes its first polar one.
    """
    lexicon: Lexicon = {}
    for line in read_text(path).splitlines()[1:]:
        cells = [cell.strip() for cell in line.split(",")]
        # A few entries are sayings with a comma of their own, so count from the emotion code.
        code = next((i for i in range(4, len(cells) - 2) if re.fullmatch("[NP][A-Z]", cells[i])), None)
        if code is not None and (sign := {"1": 1, "2": -1}.get(cells[code + 2].removesuffix(".0"))):
            lexicon.setdefault(clean_word(",".join(cells[: code - 3])), sign * float(cells[code + 1]))
    return lexicon


def read_lexicon(path: Path) -> Lexicon:
    """A user's lexicon: a word and its signed weight on each line. A title or header may come first."""
    lexicon: Lexicon = {}
    as_written: Lexicon = {}
    for number, line in enumerate(read_text(path).splitlines(), start=1):
        # Normalisation 1 keeps the spaces, which may separate the columns.
        line = clean(line, strip_html=False, normalisation=1).replace("−", "-")
        if entry := _ENTRY.fullmatch(line):
            word, weight = entry["word"], float(entry["weight"].replace(",", "."))
            # A decimal comma is only that where commas do not separate the columns.
            if re.search(r"[,;]|\s[-+]?\d", word) or line.rstrip(", ").count(",") > 1:
                raise KerasentiError(
                    f"{path}, line {number}, has more than two columns: keep word and weight."
                )
            if abs(weight) > 9:
                if number == 1 and weight > 1900:  # A title that ends in a year.
                    continue
                raise KerasentiError(
                    f"{path}, line {number}: a weight must be from -9 to 9; received {weight:g}."
                )
            if as_written.setdefault(word, weight) != weight:
                raise KerasentiError(f"{path}, line {number}: {word} already has another weight. Keep one.")
            # Two spellings may become one word (醜 and 丑). The Simplified spelling's weight wins.
            if (cleaned := clean_word(word)) == word or cleaned not in lexicon:
                lexicon[cleaned] = weight
        elif lexicon and line.strip(",; ") and not line.startswith("#"):
            raise KerasentiError(f"{path}, line {number}: expected a word and a weight, such as 失望,-5.")
    if not lexicon:
        raise KerasentiError(f"{path} has no entries. Put a word and a weight on each line, such as 失望,-5.")
    return lexicon


def induce_lexicon(
    documents: Sequence[Sequence[str]], polarities: Sequence[int], evidence_needed: float = 3.0
) -> Lexicon:
    """Learn a sentiment weight for each word that is typical of one class.

    Let p and n be the numbers of positive and negative rows that contain a word, each plus 1. A negated
    use counts for the other class. The weight is the log odds ln(p / n), rounded and limited to ±9.

    Args:
        documents: Each row's words.
        polarities: Each row's polarity: -1, 0 or 1.
        evidence_needed: A word is kept only if |ln(p / n)| is at least 1, and at least this many
            standard errors.

    Example:
        >>> induce_lexicon([["好"]] * 20 + [["差"]] * 20, [1] * 20 + [-1] * 20, evidence_needed=2)["差"]
        -3.0
    """
    rows = Counter(polarities)
    if not rows[1] or not rows[-1]:
        return {}
    evidence: dict[int, Counter[str]] = {1: Counter(), -1: Counter()}
    flipped: dict[int, Counter[str]] = {1: Counter(), -1: Counter()}
    for words, polarity in zip(documents, polarities, strict=True):
        if polarity:
            factors = modifiers(words)
            evidence[polarity].update({w for w, factor in zip(words, factors, strict=True) if factor > 0})
            flipped[polarity].update({w for w, factor in zip(words, factors, strict=True) if factor < 0})
    # Each class's rows are weighted so that the two classes count equally.
    weight = {side: min(rows[1], rows[-1]) / rows[side] for side in (1, -1)}
    lexicon: Lexicon = {}
    for word in sorted(evidence[1].keys() | evidence[-1].keys()):
        if evidence[1][word] + evidence[-1][word] < _MIN_ROWS or is_rule_word(word) or is_punctuation(word):
            continue
        good, bad = (evidence[s][word] * weight[s] + flipped[-s][word] * weight[-s] + 1 for s in (1, -1))
        log_odds = math.log(good / bad)
        if abs(log_odds) >= max(_MIN_LOG_ODDS, evidence_needed * math.sqrt(1 / good + 1 / bad)):
            lexicon[word] = math.copysign(min(9, round(abs(log_odds))), log_odds)
    return lexicon
