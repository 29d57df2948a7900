"""Which column plays which role: one table of the names that exports use."""

import unicodedata
from collections.abc import Mapping
from functools import lru_cache

import polars as pl

from saywhy.data.formats.records import NESTED
from saywhy.data.formats.table import ROW, as_text
from saywhy.errors import SaywhyError

# Many people share one of these, so they identify a user only where nothing better does.
DISPLAY_NAMES = """username author reviewer customer reviewer_name reviewer_display_name author_name
    customer_name profile_name display_name nickname comment_author"""

# Best first. Case, spaces and punctuation do not matter, and "review" may come before any name.
NAMES = {
    "item": """item item_id parent_asin asin product_handle handle product_id business_id hotel_id
        restaurant_id listing_id offering_id place_id gmap_id book_id movie_id app_id game_id beer_id
        recipe_id clothing_id course_id product_sku sku isbn comment_post_id product hotel restaurant
        business book movie game item_name product_name product_title hotel_name restaurant_name
        business_name place_name book_title movie_title app_name beer_name""",
    "user": f"""user user_id reviewer_id customer_id author_id member_id guest_id steam_id author_steam_id
        reviewer_email customer_email author_email user_email comment_author_email email email_address
        {DISPLAY_NAMES}""",
    "text": """text body content review comment comments comment_content full_text feedback
        review_description review_detail review_message""",
    "pros": "positive_review pros",
    "cons": "negative_review cons",
    "title": "title summary headline subject",
    "rating": """rating stars star_rating overall overall_rating ratings_overall rating_overall reviewer_score
        user_rating score rate voted_up thumbs thumbs_up recommended recommend is_recommended liked""",
    "time": """time_stamp unix_review_time date_time date time created_at created creation_date date_created
        created_date timestamp_created published_at published_date date_published posted_at posted
        date_posted submitted_at submission_time comment_date_gmt date_added""",
    "context": "context contexts trip_type travel_type traveler_type traveller_type traveled_as occasion",
    "tags": "tags",
    "status": "status state curated moderation_status",
    "published": "published is_published approved is_approved comment_approved visible",
    "hidden": "hidden is_hidden spam is_spam deleted is_deleted rejected",
    "review": "review_id comment_id recommendation_id review id",
    "name": """item_name product_name product_title hotel_name restaurant_name business_name place_name
        book_title movie_title app_name beer_name name""",
}
# Facts about the item that review rows may repeat.
ATTRIBUTES = {
    "city": "city hotel_city business_city",
    "province": "province",
    "country": "country hotel_country",
    "address": "hotel_address business_address",
    "category": "category product_category main_category",
    "categories": "categories",
    "brand": "brand",
    "price": "price product_price",
}
# Where reviews are nested in their item, only these roles may come from outside them, under more names.
OUTER = {
    "item": "id",
    "name": "title",
    "user": "",
    "address": "address",
    **dict.fromkeys(ATTRIBUTES.keys() - {"address"}, ""),
}
ROLES = NAMES | ATTRIBUTES


@lru_cache(4_096)
def key(name: str) -> str:
    """What is left of a name when spelling is set aside."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", name).casefold()))


def keys(names: str) -> list[str]:
    return [key(name) for name in names.split()]


RANKS = {
    role: {
        prefix + name: 2 * rank + (not prefix)
        for rank, name in enumerate(keys(names))
        for prefix in ("review", "")
    }
    for role, names in ROLES.items()
}
KNOWN = {name for role in NAMES for name in RANKS[role]}


class Layout:
    """The roles of one source's columns. A role that has a column keeps it for all later batches."""

    def __init__(self, source: str, chosen: Mapping[str, str]) -> None:
        self.source, self.chosen = source, chosen
        self.columns: dict[str, str] = {}
        self.seen: dict[str, None] = {}
        self.offered: set[str] = set()  # Roles with a column, even an empty one.

    def select(self, batch: pl.DataFrame) -> dict[str, pl.Series]:
        """The batch's columns by role."""
        names = [name for name in batch.columns if name != ROW]
        self.seen |= dict.fromkeys(names)
        for role, wanted in self.chosen.items():
            if matches := [n for n in names if n == wanted] or [
                n for n in names if wanted and key(n) == key(wanted)
            ]:
                self.columns.setdefault(role, matches[0])
        for role, candidates in _candidates(tuple(names)).items():
            if (
                role in self.columns
                or role in self.chosen
                or (role in ("pros", "cons") and "text" in self.chosen)
            ):
                continue
            # An item's name may also be its id.
            taken = {name for other, name in self.columns.items() if {role, other} != {"item", "name"}}
            free = [name for name in candidates if name not in taken and _can_be(role, batch[name])]
            self.offered.update([role] if free else [])
            if name := next((name for name in free if _has_values(batch[name])), None):
                self.columns[role] = name
        return {role: batch[name] for role, name in self.columns.items() if name in batch}

    def has(self, role: str) -> bool:
        """Whether the source has the role's column, or the user said that it has none."""
        return role in self.columns or role in self.offered or self.chosen.get(role) == ""

    def is_bare(self, role: str) -> bool:
        """Whether the role's column was found by a name that does not say whose it is."""
        prefix = NESTED if any(name.lower().startswith(f"{NESTED}.") for name in self.seen) else ""
        return role not in self.chosen and key(self.columns.get(role, "")) == prefix + role

    def missing(self, role: str) -> SaywhyError:
        found = ", ".join(repr(name[:40]) for name in list(self.seen)[:30])
        if name := self.chosen.get(role):
            return SaywhyError(
                f"{self.source} has no column {name!r} for the {role}; its columns are {found}"
            )
        return SaywhyError(
            f"{self.source} has no {role} column; name it with --column {role}=NAME. Its columns are {found}"
        )

    def describe(self) -> str:
        named = (
            role if role == self.columns[role] else f"{role}={self.columns[role]}"
            for role in ROLES
            if role in self.columns
        )
        shared = key(self.columns.get("user", "").rpartition(".")[2]) in keys(DISPLAY_NAMES)
        return ", ".join(named) + ("; users are told apart by name alone" if shared else "")


def check_roles(chosen: Mapping[str, str | None] | None) -> dict[str, str]:
    for role in chosen or ():
        if role not in ROLES:
            raise SaywhyError(f"unknown column role {role!r}; the roles are {', '.join(ROLES)}")
    return {role: (name or "").strip() for role, name in (chosen or {}).items()}


@lru_cache(64)
def _candidates(names: tuple[str, ...]) -> dict[str, list[str]]:
    """For each role that some of these columns could play, those columns, best first."""
    inner = {name: key(name.partition(".")[2]) for name in names if name.lower().startswith(f"{NESTED}.")}
    outer = {name: key(name.rpartition(".")[2]) for name in names if inner and name not in inner}
    spelled = inner or {name: key(name) for name in names}
    found = {}
    for role, ranks in RANKS.items():
        ranked = [(ranks[k], name) for name, k in spelled.items() if k in ranks]
        if role in OUTER:
            ranks = {OUTER[role] or role: len(ranks)} | ranks
            for name, last in outer.items():
                if (rank := ranks.get(key(name), ranks.get(last))) is not None:
                    # A bare "name" within a review is the reviewer's.
                    ranked.append((rank - (1_000 if role in ("name", *ATTRIBUTES) else -1_000), name))
        if ranked:
            found[role] = [name for _, name in sorted(ranked)]
    return found


def _can_be(role: str, column: pl.Series) -> bool:
    """ "review" is saywhy's name for a review's id, and many other files' name for its text."""
    return not (
        role == "review" and key(column.name) == "review" and as_text(column).str.contains(r"\S \S").any()
    )


def _has_values(column: pl.Series) -> bool:
    return column.null_count() < len(column) and (column.dtype != pl.String or bool((column != "").any()))
