"""The stretches of a review that could identify its writer, and so are never quoted."""

import numpy as np
import polars as pl

from saywhy.arrays import Array, Strings

# A false alarm costs one candidate quote, so each pattern errs on that side. Polars runs them in linear time.
_ENDINGS = "com|net|org|edu|gov|info|biz|io|co|uk|de|fr|nl|au|nz|ca|eu|ru|ly|tv|gg"
_ADDRESS = rf"""\S*(?:
    (?:@|&\#64;|＠)[^\s0-9$] | \S@\S | (?i:https?:|www\.) | [a-zA-Z0-9]\.(?:{_ENDINGS}|COM|NET|ORG|Com)(?-u:\b)
    | [a-z0-9]\.[a-z]{{2,6}}/
    | \s?(?:@|(?i:[(\[]at[)\]]))\s?[\w-]+\s?(?:\.\s?|(?i:[(\[]?dot[)\]]?)\s?)(?:{_ENDINGS})(?-u:\b)
    | (?i:\sat\s[\w-]+\s[(\[]?dot[)\]]?\s[a-z] | \s[(\[]?dot[)\]]?\s(?:com|net|org) | (?:\sat\s)?(?:gmail|hotmail))
)\S*"""
_PHONE = r"[0-9](?:[\s().‐-―-]{0,3}[0-9]){6,} | [0-9]{3}\s?/\s?[0-9]{3}[\s/-]?[0-9]{2,} | 8[0-9]{2}-[A-Z-]{7}"
_NAME = r"\p{Lu}[\p{L}'’]*\.?"
_NAMES = rf"{_NAME}(?:(?:\s*[,&(-]\s*|\s+|\s(?:and|from|of|in)\s){_NAME}){{0,6}}[\s.!)xX]*"
_CLOSING = (
    r"(?i:regards|sincerely|cheers|thanks|thank\syou|yours|wishes|signed|(?:reviewed|written|posted)\sby)"
)
_SIGN_OFF = rf"""(?:{_CLOSING}[\s,.!:-]*(?:again[\s,.!]*)?|\s[~–—-]+\s*|[~–—]|--|[Ll]ove,\s*){_NAMES}\z
    | {_CLOSING}\s?,\s*\p{{L}}+(?:\s\p{{L}}+)?[\s.]*\z
    | {_NAME},?\s(?:(?:and|from|&)\s)?\p{{Lu}}\p{{L}}*\s*\z"""
_INTRODUCTION = r"(?i:my\sname(?:\sis|['’]s)\s\S+)"
_PRIVATE = rf"(?x){_ADDRESS} | {_PHONE} | {_SIGN_OFF} | {_INTRODUCTION}"


def private_spans(texts: pl.Series) -> tuple[Array, Array, Array]:
    """The text, byte start and byte end of each phone number, e-mail address, web address and sign-off."""
    rows = np.flatnonzero(texts.str.contains(_PRIVATE).fill_null(False).to_numpy())
    if not len(rows):
        return rows, rows, rows
    # Polars gives no offsets of matches, so each is fenced with zero bytes, which are then counted off.
    plain = texts.gather(rows).str.replace_all("\0", " ", literal=True)
    fenced = Strings.of(plain.str.replace_all(_PRIVATE, "\0${0}\0"))
    fences = np.flatnonzero(fenced.data == 0)
    text = np.searchsorted(fenced.bounds, fences, "right") - 1
    offsets = fences - fenced.bounds[text] - (np.arange(len(fences)) - np.searchsorted(text, text))
    return rows[text[::2]], offsets[::2], offsets[1::2]
