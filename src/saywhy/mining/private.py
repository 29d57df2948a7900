"""The stretches of a review that could identify its writer, and so are never quoted."""

import numpy as np
import polars as pl

from saywhy.arrays import Array, Strings, turns

# A false alarm costs one candidate quote, so each pattern errs on that side. Polars runs them in linear time.
_ENDING = r"(?:com|net|org|edu|gov|info|biz|io|co|uk|de|fr|nl|au|nz|ca|eu|ru|ly|tv|gg|COM|NET|Com)(?-u:\b)"
_DOT = r"[(\[]?(?:dot|DOT)[)\]]?"
_STREET = "(?:Street|St|Road|Rd|Avenue|Ave|Lane|Drive|Close|Court|Crescent|Way|Terrace|Gardens|Place)"
_CONTACT = rf"""(?x:
    (?:@|＠|&\#64;) [^\s0-9$] | [a-zA-Z]@[0-9]
    | (?:\s?@|\s?[(\[](?:at|AT)[)\]]) \s? [a-zA-Z0-9-]+ \s? (?:\.|{_DOT}) \s? [a-zA-Z]
    | \s(?:at|AT)\s [a-zA-Z0-9-]+ \s {_DOT} \s [a-zA-Z]
    | (?:\s(?:at|AT)\s)? (?:[gG]mail|[hH]otmail)
    | (?i-u:https?:|www\.) | [a-zA-Z0-9]\s?\.{_ENDING}
    | [a-z0-9]\.[a-z]{{2,6}}/ | [\s(\[]{_DOT}\s?{_ENDING}
    | [0-9](?:[\s().‐-―-]{{0,3}}[0-9]){{6,}} | [0-9]{{3}}\s?/\s?[0-9]{{3}}[\s/-]?[0-9]{{2,}}
    | [0-9]{{1,5}}[a-zA-Z]?,?\s(?:[A-Z][a-z]+\s){{1,3}}{_STREET}(?-u:\b)
    | [a-zA-Z][*@\#$%]{{2,}} | [a-zA-Z]\*[a-zA-Z] | ♥{{3}}
    | 8[0-9]{{2}}-[A-Z-]{{7}}
    | (?i-u:my\sname)(?:\sis|['’]s)\s
)"""

# Latin letters only: with all of Unicode's, the automaton outgrows its cache and runs many times slower.
_UPPER, _LETTER = "[A-ZÀ-ÞĆČŁŚŠŻŽ]", "[a-zA-ZÀ-ſ]"
_NAME = rf"{_UPPER}[{_LETTER}'’]*\.?"
_NAMES = rf"{_NAME}(?:(?:\s*[,&(-]\s*|\s+|\s(?:and|from|of|in)\s){_NAME}){{0,6}}[\s.!)xX]*"
_CLOSING = r"(?i-u:regards|sincerely|cheers|thanks|thank\syou|yours|wishes|signed|(?:viewed|posted)\sby)"
_SIGN_OFF = rf"""(?x)(?:
    (?:{_CLOSING}[\s,.!:-]*(?:again[\s,.!]*)? | (?:(?-u:\B)-|--|[~–—])\s* | [Ll]ove,\s*
        | {_CLOSING}[a-z\s'!]{{1,30}},\s*) {_NAMES}
    | {_CLOSING}\s?,\s*{_LETTER}+(?:\s{_LETTER}+)?[\s.]*
    | {_NAME},?\s(?:(?:and|from|&)\s)?{_UPPER}{_LETTER}*\s*
)\z"""


def private_spans(texts: pl.Series) -> tuple[Array, Array, Array]:
    """The text, byte start and byte end of each phone number, address, masked word and sign-off."""
    text = pl.col("text").fill_null("")
    found = pl.DataFrame({"text": texts}).select(
        contact=text.str.contains(_CONTACT), sign_off=text.str.find(_SIGN_OFF), length=text.str.len_bytes()
    )
    contact, sign_off, length = (column.to_numpy() for column in found)
    signed = np.flatnonzero(sign_off >= 0)
    spans = [np.array([signed, sign_off[signed], length[signed]], np.int64)]
    if contact.any():
        spans.append(_contacts(texts, np.flatnonzero(contact)))
    rows, starts, ends = np.hstack(spans)
    return rows, starts, ends


def _contacts(texts: pl.Series, rows: Array) -> Array:
    # Polars gives no offsets of matches, so each is fenced with zero bytes, which are then counted off.
    plain = texts.gather(rows).str.replace_all("\0", " ", literal=True)
    fenced = Strings.of(plain.str.replace_all(rf"(?:\S*{_CONTACT})+\S*", "\0${0}\0"))
    fences = np.flatnonzero(fenced.data == 0)
    text = np.searchsorted(fenced.bounds, fences, "right") - 1
    offsets = fences - fenced.bounds[text] - turns(text)
    return np.array([rows[text[::2]], offsets[::2], offsets[1::2]])
