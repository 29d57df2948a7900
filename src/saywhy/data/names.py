"""The one table of the names that exports give their columns."""

import unicodedata
from functools import lru_cache

# Many people share one of these, so they identify a user only where nothing better does.
DISPLAY_NAMES = """username author reviewer customer reviewer_name reviewer_display_name author_name
    customer_name profile_name display_name nickname comment_author"""
THUMB_NAMES = "voted_up thumbs thumbs_up recommended recommend is_recommended liked"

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
    "text": """text body content review reviews comment comments comment_content full_text feedback
        review_description review_detail review_message""",
    "pros": "positive_review pros",
    "cons": "negative_review cons",
    "title": "title summary headline subject",
    "rating": f"""rating stars star_rating overall overall_rating ratings_overall rating_overall
        reviewer_score user_rating score rate {THUMB_NAMES}""",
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
        book_title movie_title app_name beer_name product hotel restaurant business name""",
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
OUTER = {"item": "id", "name": "title", "user": "user", **{role: role for role in ATTRIBUTES}}
ROLES = NAMES | ATTRIBUTES


@lru_cache(4_096)
def key(name: str) -> str:
    """What is left of a name when spelling is set aside."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", name).casefold()))


def keys(names: str) -> list[str]:
    return [key(name) for name in names.split()]


def _ranks(names: str) -> dict[str, int]:
    spellings = [prefix + name for name in keys(names) for prefix in ("review", "reviews", "")]
    return {name: spellings.index(name) for name in spellings}


RANKS = {role: _ranks(names) for role, names in ROLES.items()}
KNOWN = {name for role in NAMES for name in RANKS[role]}
