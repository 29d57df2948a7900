"""How a request was read, as data that a page or a program can show."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class ReadWish:
    text: str  # In the request's own words, as in "no smoking"
    wanted: bool  # False for a thing to avoid
    required: bool


@dataclass(frozen=True)
class Reading:
    """What a request's text asked for. To take a part back, name it in the query's `ignore`."""

    contexts: list[str] = field(default_factory=list)
    where: list[str] = field(default_factory=list)  # Conditions as a query takes them: "price<=200"
    wishes: list[ReadWish] = field(default_factory=list)
    liked: list[str] = field(default_factory=list)  # Item ids
    corrected: dict[str, str] = field(default_factory=dict)  # From what was typed to what was read
    unknown: list[str] = field(default_factory=list)  # Words, places and limits that nothing here answers to
    language: str | None = None  # ISO 639-1, where its words tell

    def __str__(self) -> str:
        parts = {
            "context": self.contexts,
            "where": self.where,
            "like": self.liked,
            "wishes": [f'"{wish.text}"' + " (required)" * wish.required for wish in self.wishes],
        }
        return "; ".join(f"{kind} {', '.join(names)}" for kind, names in parts.items() if names)
