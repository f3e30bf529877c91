"""The cleaning that every model applies first."""

import html
import re
import unicodedata

_TAG = re.compile(r"</?[a-zA-Z][a-zA-Z0-9]*(?:\s[^<>\u4e00-\u9fff]*|\s[^<>=]*=[^<>]*)?/?>")
# Crawlers write line breaks as a backslash and a letter. Lone surrogates cannot be encoded.
_SPACE = re.compile(r"\\[nrt]|[\x00-\x1f\x7f\ud800-\udfff]")
_INVISIBLE = re.compile("[\u200b-\u200f\ufe0f\ufeff]")


def clean(text: str, strip_html: bool = True, lower: bool = True) -> str:
    """Lower-case text with full-width forms folded, no markup and single spaces."""
    if strip_html and ("<" in text or "&" in text):
        text = html.unescape(_TAG.sub(" ", text))
    # Folding the common marks first lets most reviews pass Unicode's quick check.
    text = text.replace("，", ",").replace("！", "!").replace("？", "?")
    text = _INVISIBLE.sub("", _SPACE.sub(" ", unicodedata.normalize("NFKC", text)))
    return " ".join((text.lower() if lower else text).split())
