"""Domains as TOML files: the built-in ones, and the user's own."""

import json
import re
import textwrap
import tomllib
from dataclasses import fields, replace
from functools import cache
from math import prod
from os import PathLike
from pathlib import Path
from typing import Any, TypeVar

from saywhy import limits
from saywhy.errors import SaywhyError
from saywhy.mining.domain import AspectWords, ContextWords, Domain
from saywhy.mining.wording import split_list, words_of

BUILT_IN = ("hotel", "restaurant", "book", "product", "general")
MOST_PHRASES = 100_000  # In one list, once its patterns are written out

_FOLDER = Path(__file__).with_name("domains")
_BASES = (*BUILT_IN, "common")
_KINDS = {tuple: "a list of words", str: "text", bool: "true or false", int: "a whole number"}
T = TypeVar("T", bound=AspectWords | ContextWords | Domain)


def read_domain(source: str | PathLike[str]) -> Domain:
    """A built-in domain by its name, or the one in a TOML file."""
    if source in BUILT_IN:
        return _built_in(source)
    path = Path(source)
    if not path.is_file():
        raise SaywhyError(
            f"unknown domain {str(source)!r}: give a TOML file, or one of auto, {', '.join(BUILT_IN)}"
        )
    try:
        return _parse(path)
    except (OSError, ValueError) as error:
        raise SaywhyError(f"domain file {path}: {error}") from error


@cache
def _built_in(name: str) -> Domain:
    return _parse(_FOLDER / f"{name}.toml")


def _parse(path: Path) -> Domain:
    table = tomllib.loads(path.read_text("utf-8-sig"))
    base = Domain("", {}, {})
    if "extends" in table:
        if table["extends"] not in _BASES:
            raise ValueError(f"extends must be one of {', '.join(_BASES)}")
        base = _built_in(table.pop("extends"))
    aspects = _section("aspects", table.pop("aspects", {}), base.aspect_words, AspectWords(), "seeds")
    contexts = _section("contexts", table.pop("contexts", {}), base.context_words, ContextWords(), "keywords")
    topics = _section("topics", table.pop("topics", {}), {}, AspectWords(), "terms")
    names = {name: tuple(term for term in words.terms if term != name) for name, words in topics.items()}
    base = replace(base, name=path.stem, aspect_words=aspects, context_words=contexts, topics=names)
    domain = _extend(base, table, "")
    _check(domain)
    return domain


def _section(section: str, tables: Any, inherited: dict[str, T], empty: T, main: str) -> dict[str, T]:
    """Read the aspects, contexts or topics. A bare list is the `main` one, which defaults to the name."""
    if not isinstance(tables, dict):
        raise ValueError(f"{section} must be a table, such as [{section}.NAME]")
    entries = dict(inherited)
    for name, table in tables.items():
        if not re.fullmatch(r"\w[\w '&/-]{0,59}", name):
            raise ValueError(f"{name!r} cannot name one of the {section}: use a few words, without commas")
        table = table if isinstance(table, dict) else {main: table}
        entry = _extend(entries.get(name, empty), table, f"{section}.{name}.")
        has_words = getattr(entry, main) or getattr(entry, "aliases", ())
        entries[name] = entry if has_words else _extend(entry, {main: [name]}, "")
    if len(set(map(words_of, entries))) < len(entries):
        raise ValueError(f"two {section} have names that differ only in case, hyphens or a plural")
    return entries


def _extend(base: T, table: dict[str, Any], where: str) -> T:
    """Merge a domain file over its base: lists are added to the base's, and other values replace them."""
    known = _settings(base)
    changes: dict[str, Any] = {}
    for key, value in table.items():
        if key not in known:
            keys = [*known, "extends", "aspects", "contexts", "topics"] if isinstance(base, Domain) else known
            raise ValueError(f"unknown key {where}{key}: choose from {', '.join(keys)}")
        kind = type(known[key])
        if kind is tuple and isinstance(value, str):
            value = list(split_list(value))
        if kind is tuple and isinstance(value, list) and all(isinstance(entry, str) for entry in value):
            if sum(prod(slot.count("|") + 1 for slot in entry.split()) for entry in value) > MOST_PHRASES:
                raise ValueError(f"{where}{key} stands for more than {MOST_PHRASES:,} phrases")
            value = tuple(dict.fromkeys([*known[key], *value]))
        if type(value) is not kind:
            raise ValueError(f"{where}{key} must be {_KINDS[kind]}")
        changes[key] = value
    return replace(base, **changes)


def _settings(entry: AspectWords | ContextWords | Domain) -> dict[str, Any]:
    values = {field.name: getattr(entry, field.name) for field in fields(entry)}
    return {key: value for key, value in values.items() if not isinstance(value, dict)}


def _check(domain: Domain) -> None:
    if not domain.aspects:
        raise ValueError('it has no aspects: add a table such as [aspects.price], or extends = "general"')
    if not 0 <= domain.discover <= limits.ASPECTS - len(domain.aspects):
        raise ValueError(f"a domain has 1 to {limits.ASPECTS} aspects, counting those to discover")
    if len(domain.contexts) > limits.CONTEXTS:
        raise ValueError(f"a domain has at most {limits.CONTEXTS} contexts")
    if domain.suitability not in ("", *domain.aspects):
        raise ValueError(f"suitability must be one of the aspects: {', '.join(domain.aspects)}")
    for name, words in domain.context_words.items():
        if not set(words.includes) <= set(domain.contexts) - {name}:
            raise ValueError(f"contexts.{name}.includes must name other contexts")


def to_toml(domain: Domain) -> str:
    """A file that `read_domain` reads back as this domain."""
    blocks = [_assignments(domain)]
    for section, entries in ("aspects", domain.aspect_words), ("contexts", domain.context_words):
        for name, words in entries.items():
            blocks.append(f"[{section}.{_key(name)}]\n{_assignments(words)}")
    if domain.topics:
        lines = (f"{_key(name)} = {_literal(others)}\n" for name, others in domain.topics.items())
        blocks.append("[topics]\n" + "".join(lines))
    return "\n".join(blocks)


def _key(name: str) -> str:
    return name if re.fullmatch(r"[\w-]+", name, re.ASCII) else _literal(name)


def _assignments(entry: AspectWords | ContextWords | Domain) -> str:
    return "".join(f"{key} = {_literal(value)}\n" for key, value in _settings(entry).items() if value)


def _literal(value: Any) -> str:
    line = json.dumps(value, ensure_ascii=False)
    if not isinstance(value, tuple) or len(line) <= 90:
        return line
    # Lines break between entries only: JSON has escaped any NUL of their own.
    entries = " ".join(_literal(entry).replace(" ", "\0") + "," for entry in value)
    lines = textwrap.wrap(entries, 100, break_long_words=False, break_on_hyphens=False)
    return "[\n" + "".join(f"  {line}\n" for line in lines).replace("\0", " ") + "]"
