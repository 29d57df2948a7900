"""The layouts of public exports, with invented rows: each is read with no options."""

import csv
import io
import json
from datetime import datetime

import pytest

from saywhy.data import read_catalog, read_reviews

PLACES, PEOPLE = ["Tin Lantern", "Moss Kitchen"], ["Ida Marsh", "Tom Okafor", "Lena Voss"]
TEXTS = [f"Visit {n} was pleasant, and we will come back." for n in range(6)]
STARS = [5, 4, 1, 3, 2, 5]
DAYS = [datetime(2024, 3, 14 + n) for n in range(6)]


def cell(kind, n):
    """A cell of row n: one of these kinds, or else the text itself, where # is the row's number."""
    cells = {
        "item": f"p{n % 2}",
        "name": PLACES[n % 2],
        "user": f"u{n % 3}",
        "person": PEOPLE[n % 3],
        "text": TEXTS[n],
        "stars": STARS[n],
        "date": DAYS[n].isoformat(),
        "epoch": 1_710_374_400 + 86_400 * n,
        "later": datetime(2024, 6, 14 + n).isoformat(),
        "reply": f"Thank you so much for coming, guest number {n}!",
        "average": [4.2, 3.7][n % 2],
        "spelled": ["ONE", "TWO", "THREE", "FOUR", "FIVE"][STARS[n] - 1],
        "out of 5": f"{STARS[n]}/5",
        "millis": 1_000 * (1_710_374_400 + 86_400 * n),
        "verdict": "Recommended" if n < 4 else "Not Recommended",
        "count": [0, 3, 1, 2, 0, 4][n],
        "flag": n < 4,
        "link": f"https://example.com/{n}",
        "null": None,
    }
    return cells.get(kind, kind.replace("#", str(n)))


def rows(layout):
    """From `column=kind` pairs, one to a line or between commas."""
    pairs = [pair.strip().partition("=") for pair in layout.replace("\n", ",").split(",") if pair.strip()]
    return [{name: cell(kind or name, n) for name, _, kind in pairs} for n in range(6)]


def as_csv(layout):
    writer = csv.DictWriter(text := io.StringIO(), rows(layout)[0])
    writer.writeheader()
    writer.writerows(rows(layout))
    return text.getvalue()


def objects(layout):
    """With dotted names as inner objects."""
    found = []
    for row in rows(layout):
        found.append({})
        for name, value in row.items():
            *parents, last = name.split(".")
            holder = found[-1]
            for parent in parents:
                holder = holder.setdefault(parent, {})
            holder[last] = value
    return found


APIFY = """title=name, placeId=item, url=link, totalScore=average
    reviewsCount=count, state=Oregon, name=person
    reviewerId=user, reviewerNumberOfReviews=count, text, textTranslated=reply, publishAt=a year ago, stars
    publishedAtDate=date, rating=null, responseFromOwnerText=reply
    responseFromOwnerDate=later, scrapedAt=later"""
TRUSTPILOT = """id=t#, filtered=false, text, rating=stars, title=Title #, likes=count, source=Organic
    labels.verification.createdDateTime=later, labels.verification.isVerified=flag, dates.publishedDate=date
    dates.experiencedDate=later, dates.updatedDate=later, consumer.id=user, consumer.displayName=person
    consumer.numberOfReviews=count, consumer.countryCode=C#, reply.message=reply, reply.publishedDate=later"""
APP_STORE = """author.uri.label=link, author.name.label=person, updated.label=date, im:rating.label=stars
    im:version.label=1.#, id.label=90#, title.label=Title #, content.label=text, content.attributes.type=html
    link.attributes.href=link, im:voteSum.label=count, im:contentType.attributes.term=Application"""
STEAM = """recommendationid=70#, author.steamid=user, author.num_reviews=count, author.last_played=170000000#
    language=l#, review=text, timestamp_created=epoch, timestamp_updated=172000000#, voted_up=flag
    votes_up=count, weighted_vote_score=0.#, comment_count=count
    steam_purchase=flag, hidden_in_steam_china=flag"""
FEED = {
    "author": {"name": {"label": "Store"}},
    "updated": {"label": "2025-01-01"},
    "id": {"label": "https://x"},
}
BUSINESS = {"id": "p0", "displayName": "Tin Lantern", "trustScore": 4.2, "stars": 4, "numberOfReviews": 6}

# The file, then the kinds of its items, of their names and of its users.
LAYOUTS = {
    "apify.json": (objects(APIFY), "item", "name", "user"),
    "apify.csv": (
        as_csv("title=name, url=link, stars, name=person, text, publishedAtDate=date"),
        "name",
        None,
        "person",
    ),
    "outscraper.csv": (
        as_csv("""query=cafe, name, google_id=item, place_id=item, reviews=count, rating=average, review_id=r#
            author_title=person, author_id=user, review_text=text, owner_answer=reply, review_rating=stars
            owner_answer_timestamp=172000000#, review_timestamp=epoch
            review_datetime_utc=date, reviews_id=item"""),
        *("item", "name", "user"),
    ),
    "play.csv": (
        as_csv("""reviewId=r#, userName=person, userImage=link, content=text, score=stars, thumbsUpCount=count
            reviewCreatedVersion=1.#.0, at=date, replyContent=reply, repliedAt=later, appVersion=1.#.0"""),
        *("play", None, "person"),
    ),
    "feed.json": ({"feed": {**FEED, "entry": objects(APP_STORE)}}, "feed", None, "person"),
    "trustpilot.json": (objects(TRUSTPILOT), "trustpilot", None, "user"),
    "page.json": (
        {"props": {"pageProps": {"businessUnit": BUSINESS, "reviews": objects(TRUSTPILOT)}}},
        *("p0", "Tin Lantern", "user"),
    ),
    "airbnb.csv": (
        as_csv("listing_id=item, id=r#, date, reviewer_id=user, reviewer_name=person, comments=text"),
        *("item", None, "user"),
    ),
    "goodreads.csv": (
        as_csv("""Book Id=1#, Title=Book #, Author=person, Author l-f=person, ISBN=09#, My Rating=stars
            Average Rating=average, Year Published=200#, Date Read=date, Date Added=later, My Review=text
            Private Notes=reply, Read Count=count"""),
        *("1#", "Book #", "null"),
    ),
    "ucsd.json": (
        objects("user_id=user, book_id=item, rating=stars, review_text=text, date_added=date, read_at=later"),
        *("item", None, "user"),
    ),
    "steam.json": (
        {"success": 1, "query_summary": {"review_score": 8}, "reviews": objects(STEAM)},
        "steam",
        None,
        "user",
    ),
    "steam.csv": (as_csv(f"app_id=item, app_name=name, {STEAM}"), "item", "name", "user"),
    "sephora.csv": (
        as_csv("""=#, author_id=user, rating=stars, is_recommended=flag, total_neg_feedback_count=count
            submission_time=date, review_text=text, review_title=Title #, skin_type=dry, product_id=item
            product_name=name, brand_name=Fern, price_usd=average"""),
        *("item", "name", "user"),
    ),
    "zomato.csv": (
        as_csv("Restaurant=name, Reviewer=person, Review=text, Rating=stars, Metadata=# Reviews, Time=date"),
        *("name", None, "person"),
    ),
    "skytrax.csv": (
        as_csv("""airline_name=item, link, title=name, author=person, author_country=Peru, date, content=text
            seat_comfort_rating=count, overall_rating=stars, value_money_rating=count, recommended=flag"""),
        *("item", None, "person"),
    ),
    "skytrax-2.csv": (
        as_csv(
            """airline=item, overall=stars, author=person, review_date=date
            customer_review=text, date_flown=later"""
        ),
        *("item", None, "person"),
    ),
    "woocommerce.csv": (
        as_csv("""comment_ID=#, comment_post_ID=item, comment_author=person, comment_author_email=user
            comment_author_IP=192.0.2.#, comment_date=later, comment_date_gmt=date, comment_content=text
            comment_approved=1, comment_parent=0, user_id=0, rating=stars, product_title=name"""),
        *("item", "name", "user"),
    ),
    "olist.csv": (
        as_csv("""review_id=r#, order_id=o#, review_score=stars, review_comment_title=null
            review_comment_message=text, review_creation_date=date, review_answer_timestamp=later"""),
        *("o#", None, "null"),
    ),
    "books.csv": (
        as_csv("""Id=item, Title=name, User_id=user, profileName=person
            review/helpfulness=#/5, review/score=stars
            review/time=epoch, review/summary=Title #, review/text=text"""),
        *("item", "name", "user"),
    ),
    "any-key.json": (
        {
            "nom": "Tin Lantern",
            "note": 4.2,
            "retours": objects("pseudo=person, texte=text, nb_etoiles=stars, date"),
        },
        *("Tin Lantern", None, "person"),
    ),
    "play-console.csv": (
        as_csv("""Package Name=item, App Version Code=1#, Reviewer Language=en, Device=d#
            Review Submit Date and Time=date, Review Submit Millis Since Epoch=millis
            Review Last Update Date and Time=later, Star Rating=stars, Review Title=null, Review Text=text
            Developer Reply Date and Time=later, Developer Reply Text=reply, Review Link=link"""),
        *("item", None, "null"),
    ),
    "connect.json": (
        {
            "data": objects("""type=customerReviews, id=r#, attributes.rating=stars, attributes.title=Title #
                attributes.body=text, attributes.reviewerNickname=person, attributes.createdDate=date
                attributes.territory=USA, relationships.response.links.self=link, links.self=link"""),
            "meta": {"paging": {"total": 6}},
        },
        *("connect", None, "person"),
    ),
    "business-profile.json": (
        {
            "reviews": objects("""reviewId=r#, reviewer.displayName=person, reviewer.profilePhotoUrl=link
                starRating=spelled, comment=text, createTime=date, updateTime=later, reviewReply.comment=reply
                reviewReply.updateTime=later, name=accounts/1/locations/2/reviews/r#"""),
            "averageRating": 4.2,
            "totalReviewCount": 6,
        },
        *("business-profile", None, "person"),
    ),
    "places.json": (
        {
            "html_attributions": [],
            "result": {
                "name": "Tin Lantern",
                "place_id": "p0",
                "rating": 4.5,
                "user_ratings_total": 6,
                "reviews": objects("""author_name=person, author_url=link, language=en, rating=stars
                    relative_time_description=3 weeks ago, text, time=epoch, translated=flag"""),
            },
            "status": "OK",
        },
        *("p0", "Tin Lantern", "person"),
    ),
    "places-new.json": (
        {
            "id": "p0",
            "displayName": {"text": "Tin Lantern", "languageCode": "en"},
            "rating": 4.5,
            "reviews": objects("""name=places/p0/reviews/r#, relativePublishTimeDescription=a year ago
                rating=stars, text.text=text, text.languageCode=en, originalText.text=text
                authorAttribution.displayName=person, authorAttribution.photoUri=link, publishTime=date"""),
        },
        *("p0", "Tin Lantern", "person"),
    ),
    "woocommerce.json": (
        objects("""id=1#, date_created=later, date_created_gmt=date, product_id=item, product_name=name
            product_permalink=link, status=approved, reviewer=person, reviewer_email=user, review=text
            rating=stars, verified=flag, reviewer_avatar_urls.24=link"""),
        *("item", "name", "user"),
    ),
    "amazon-us.csv": (
        as_csv("""marketplace=US, customer_id=user, review_id=R#, product_id=item, product_parent=9#
            product_title=name, product_category=Toys, star_rating=stars, helpful_votes=count, vine=N
            verified_purchase=Y, review_headline=Title #, review_body=text, review_date=date"""),
        *("item", "name", "user"),
    ),
    "beer-advocate.csv": (
        as_csv("""brewery_id=7, brewery_name=Fern, review_time=epoch, review_overall=stars, review_aroma=count
            review_profilename=user, beer_style=IPA, beer_name=name, beer_beerid=item, review_text=text"""),
        *("item", "name", "user"),
    ),
    "tomatoes.csv": (
        as_csv("""rotten_tomatoes_link=item, critic_name=person, top_critic=flag, publisher_name=The Post
            review_type=Fresh, review_score=out of 5, review_date=date, review_content=text"""),
        *("item", None, "person"),
    ),
    "steam-store.csv": (
        as_csv("""date_posted=date, funny=count, helpful=count, hour_played=3#, is_early_access_review=flag
            recommendation=verdict, review=text, title=name"""),
        *("name", None, "null"),
    ),
    "letterboxd.csv": (
        as_csv("""Date=date, Name=Film #, Year=200#, Letterboxd URI=link, Rating=stars, Rewatch=null
            Review=text, Tags=null, Watched Date=later"""),
        *("Film #", None, "null"),
    ),
    "bazaarvoice.json": (
        {
            "TotalResults": 6,
            "Results": objects("""Id=1#, ProductId=item, OriginalProductName=name, AuthorId=user
                UserNickname=person, Rating=stars, RatingRange=5, IsRecommended=flag, ReviewText=text
                Title=Title #, SubmissionTime=date, LastModificationTime=later, ModerationStatus=APPROVED
                SubmissionId=s#, ContentLocale=en_US, TotalPositiveFeedbackCount=count"""),
            "Errors": [],
        },
        *("item", "name", "user"),
    ),
    "schema-org.json": (
        {
            "@type": "Product",
            "name": "Tin Lantern",
            "sku": "p0",
            "aggregateRating": {"ratingValue": 4.2, "reviewCount": 6},
            "review": objects("""@type=Review, author.@type=Person, author.name=person, datePublished=date
                reviewBody=text, name=Title #, reviewRating.ratingValue=stars, reviewRating.bestRating=5"""),
        },
        *("p0", "Tin Lantern", "person"),
    ),
    "etsy.json": (
        {
            "count": 6,
            "results": objects("""shop_id=7, listing_id=item, transaction_id=t#, buyer_user_id=user
                rating=stars, review=text, language=en, create_timestamp=epoch, created_timestamp=epoch
                update_timestamp=172000000#, updated_timestamp=172000000#"""),
        },
        *("item", None, "user"),
    ),
    "drugs.csv": (
        as_csv("uniqueID=1#, drugName=name, condition=Acne, review=text, rating=stars, date, usefulCount=1#"),
        *("name", None, "null"),
    ),
    "disneyland.csv": (
        as_csv("""Review_ID=1#, Rating=stars, Year_Month=date, Reviewer_Location=Peru, Review_Text=text
            Branch=name"""),
        *("name", None, "null"),
    ),
    "grammar.csv": (
        as_csv("""id=item, brand=Fern, manufacturer=Fern, name, reviews_date=date, reviews_doRecommend=flag
            reviews_rating=stars, reviews_text=text, reviews_title=Title #, reviews_userCity=Oslo
            reviews_username=user"""),
        *("item", "name", "user"),
    ),
    "app-store-scraper.csv": (
        as_csv("""date, review=text, rating=stars, isEdited=flag, userName=person, title=Title #
            developerResponse=reply"""),
        *("app-store-scraper", None, "person"),
    ),
    "tripadvisor-api.json": (
        objects("""id=9#, lang=en, location_id=item, published_date=date, rating=stars, url=link, text
            title=Title #, trip_type=Family, travel_date=later, user.username=user"""),
        *("item", None, "user"),
    ),
    "coursera.csv": (
        as_csv("reviews=text, reviewers=person, date_reviews=date, rating=stars, course_id=item"),
        *("item", None, "person"),
    ),
    "serpapi.json": (
        objects("""link, rating=stars, date=a year ago, iso_date=date, review_id=r#, user.name=person
            user.reviews=count, snippet=text, extracted_snippet.original=text"""),
        *("serpapi", None, "person"),
    ),
    "unknown.csv": (
        as_csv("cheeseName=name, user, verdict=text, marks=#/5, when=date"),
        "name",
        None,
        "user",
    ),
}
HEADERS = {
    "fr": ["Nom du produit", "Auteur", "Commentaire", "Note", "Date de publication"],
    "de": ["Produktname", "Kundenname", "Bewertungstext", "Bewertung", "Bewertungsdatum"],
    "de-2": ["Artikel", "Benutzer", "Bewertung", "Sterne", "Erstellt am"],
    "es": ["Producto", "Nombre de usuario", "Reseña", "Puntuación", "Fecha"],
    "pt": ["Produto", "Cliente", "Comentário", "Nota", "Data da avaliação"],
    "it": ["Ristorante", "Utente", "Testo recensione", "Voto", "Data"],
    "nl": ["Productnaam", "Gebruikersnaam", "Recensie", "Beoordeling", "Datum"],
}
for language, header in HEADERS.items():
    pairs = map("=".join, zip(header, ["name", "person", "text", "stars", "date"], strict=True))
    LAYOUTS[f"{language}.csv"] = as_csv(",".join(pairs)), "name", None, "person"
RATINGS = {"airbnb": [None] * 6, "steam": [5, 5, 5, 5, 1, 1], "unknown": [0.5, 1, 2, 3, 4, 5]}
RATINGS["steam-store"] = RATINGS["steam"]


@pytest.mark.parametrize("name", LAYOUTS)
def test_a_layout_is_read_with_no_options(name, file):
    content, item, item_name, user = LAYOUTS[name]
    reviews = read_reviews(path := file(content if isinstance(content, str) else json.dumps(content), name))
    ratings = RATINGS.get(path.stem, STARS)
    expected = [(cell(item, n), cell(user, n), TEXTS[n], ratings[n], DAYS[n]) for n in range(6)]
    assert reviews.collect().select("item", "user", "text", "rating", "time").rows() == expected
    assert set(read_catalog(None, reviews).names) == {cell(item_name or item, n) for n in range(6)}
