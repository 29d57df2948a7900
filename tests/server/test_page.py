"""The page, in real Chromium; and its main paths in real Firefox too."""

import json
import re
import shutil
from functools import cache
from urllib.parse import parse_qsl, urlencode, urlsplit

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright
from server.running import ODD_IDS, TOKEN, Server, ask, items_of, tell

from saywhy.server.app import PAGE
from saywhy.text.language import READABLE

PROGRAMS = {
    "chromium": shutil.which("chromium"),
    "firefox": shutil.which("firefox-esr") or shutil.which("firefox"),
}
# Playwright drives a stock Firefox through WebDriver BiDi.
OPTIONS = {"chromium": {"args": ["--disable-gpu"]}, "firefox": {"channel": "moz-firefox"}}
MARKUP = "<script>window.ran = 1</script><img src=x onerror='window.ran = 1'>"
REQUEST = "quiet, for a family trip in Port Alder, under $200"
WCAG = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa", "best-practice"]

in_both = pytest.mark.parametrize("page", PROGRAMS, indirect=True)
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def server(fitted_folder, tmp_path_factory):
    home = tmp_path_factory.mktemp("page")
    server = Server(home, "serve", shutil.copytree(fitted_folder, home / "model"), "--workers=1")
    try:
        yield server.wait()
    finally:
        server.stop()


@pytest.fixture(scope="module")
def window(server):
    """Gives each browser's window, opened when it is first asked for."""
    with sync_playwright() as playwright:

        @cache
        def window(name):
            browser = playwright[name].launch(executable_path=PROGRAMS[name], **OPTIONS[name])
            return browser.new_context(base_url=server.url, locale="en-GB")

        yield window


@pytest.fixture
def page(request):
    """A tab that must end with no script error, no breach of the policy, and no request to anywhere else."""
    if not PROGRAMS[name := getattr(request, "param", "chromium")]:
        pytest.skip(f"needs {name} on PATH")
    url = request.getfixturevalue("server").url
    page, faults = request.getfixturevalue("window")(name).new_page(), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on(
        "console", lambda line: re.search("Content.Security.Policy", line.text) and faults.append(line.text)
    )
    page.on("request", lambda request: request.url.startswith(url) or faults.append(request.url))
    yield page
    page.close()
    assert faults == []


def settle(page):
    page.wait_for_function("() => !document.querySelector('[aria-busy=true]')")


def visit(page, **query):
    page.goto(f"/?{urlencode(query, doseq=True)}")
    settle(page)


def shown(page, within="#results"):
    settle(page)
    return page.locator(f"{within} .card").evaluate_all("cards => cards.map(card => card.dataset.item)")


def address(page):
    return parse_qsl(urlsplit(page.evaluate("location.href")).query)  # `page.url` lags behind.


def button(within, name):
    return within.get_by_role("button", name=name).first


def listed(server, **query):
    return items_of(ask(server.client, "/recommend", **query))


def send(page, text):
    page.get_by_label("Your request").fill(text)
    page.keyboard.press("Enter")
    settle(page)


def texts(quotes):
    return [quote["text"] for quote in quotes]


def test_every_language_has_every_phrase_with_the_same_blanks():
    def blanks(language):
        book = json.loads((PAGE / "words" / f"{language}.json").read_text("utf-8"))
        return {key: {*re.findall(r"{\w+}", str(phrase))} for key, phrase in book.items()}, [*book["names"]]

    assert [language for language in READABLE if blanks(language) != blanks("en")] == []
    source = "".join(path.read_text("utf-8") for path in PAGE.glob("*.*"))
    assert {*re.findall(r'(?:say\(|data-text=|data-label=)"(\w+)"', source)} <= {*blanks("en")[0]}


def test_cards_speak_to_a_visitor_and_fold_the_arithmetic_away(page, server):
    query = {"text": "with my wife, quiet, a castle on the beach", "n": 30}
    visit(page, **query)
    picks = ask(server.client, "/recommend", **query, explain=True)["items"]
    assert shown(page) == [pick["item"] for pick in picks]
    assert page.locator(".summary").all_text_contents() == [pick["summary"] for pick in picks]
    quotes = [quote for pick in picks for reason in pick["reasons"] for quote in reason["quotes"]]
    assert sorted(page.locator("q").all_text_contents()) == sorted(texts(quotes))
    marked = [quote["text"][start:end] for quote in quotes for start, end in quote["marks"]]
    assert sorted(page.locator("mark").all_text_contents()) == sorted(marked)
    assert not re.search(r"(?i)score|blend|other factors|\d\.\d\d", page.locator("main").inner_text())

    page.get_by_text("Why this rank").first.click()
    weights = [float(cell) for cell in page.locator("details[open] td:first-child").all_inner_texts()]
    assert sum(weights) == pytest.approx(picks[0]["score"], abs=0.005 * len(picks[0]["parts"]))


@in_both
def test_what_was_understood_shows_and_can_be_changed(page, server):
    visit(page)
    send(page, REQUEST)
    expect(page.locator(".tag")).to_have_text(["Family", "Price ≤ 200", "City: Port Alder", "quiet"])
    contexts, city, price = page.locator("#contexts"), page.get_by_label("City", exact=True), "Price, up to"
    expect(button(contexts, "Family")).to_have_attribute("aria-pressed", "true")
    expect(city).to_have_value("Port Alder")
    expect(page.get_by_label(price)).to_have_value("200")

    button(contexts, "Business").click()
    settle(page)
    button(page, "Remove Price").click()
    expect(page.get_by_label(price)).to_have_value("")
    city.select_option("Eastwick Bay")
    settle(page)
    button(page, "Remove quiet").click()
    settle(page)
    page.reload()
    expect(page.locator(".tag")).to_have_text(["Business", "City: Eastwick Bay"])
    expect(page.get_by_label("Your request")).to_have_value(REQUEST)
    assert shown(page) == listed(server, context="business", where="city=Eastwick Bay")

    button(page, "Use all that I typed").click()
    expect(page.locator(".tag")).to_have_text(["Family", "Price ≤ 200", "City: Port Alder", "quiet"])
    assert shown(page) == listed(server, text=REQUEST)


def test_wishes_are_met_contradicted_or_unknown(page, server):
    text = "quiet, freindly staff, a zorbing"
    visit(page, text=text, n=40)
    expect(page.locator(".remarks")).to_have_text(
        "We read “freindly” as “friendly”. Nothing here answers to “zorbing”."
    )
    picks = ask(server.client, "/recommend", text=text, n=40)["items"]
    kinds = [(r["kind"], r["topic"] in pick["unmet"]) for pick in picks for r in pick["reasons"]]
    met, denied = kinds.count(("request", False)), kinds.count(("drawback", True))
    unknown = sum(len(pick["unmet"]) for pick in picks) - denied
    signs = page.locator(".sign").all_text_contents()
    assert [signs.count(sign) for sign in "✓✕?"] == [met, denied, unknown]
    assert min(met, denied, unknown) > 0


def test_the_address_holds_every_control(page, server):
    visit(page)
    page.get_by_label("Price, up to").fill("300")
    page.get_by_role("slider", name="Sleep").fill("2")
    page.get_by_role("slider", name="Variety").fill("0.5")
    expected = listed(server, where="price<=300", care="sleep=2", diversity=0.5)
    assert shown(page) == expected
    button(page.locator("#contexts"), "Family").click()
    assert shown(page) != expected
    page.go_back()
    expect(button(page, "Anyone")).to_have_attribute("aria-pressed", "true")
    page.reload()
    assert shown(page) == expected
    expect(page.get_by_role("slider", name="Sleep")).to_have_value("2")


def test_the_examples_and_contexts_are_the_models(page, server):
    visit(page)
    suggested = ask(server.client, "/suggestions")
    expect(page.locator("#examples button")).to_have_text(suggested["requests"])
    expect(page.locator("#contexts button")).to_have_count(1 + len(suggested["contexts"]))
    page.locator("#examples button").first.click()
    assert shown(page) == listed(server, text=suggested["requests"][0])


def test_an_item_outside_the_list_can_be_liked_or_disliked(page, server):
    visit(page, where="price>=150")
    for name, verdict in ("night owl", "I liked it: The Night Owl"), ("tin roof", "Not for me: The Tin Roof"):
        page.get_by_label("Find by name").fill(name)
        button(page.locator("#finder"), verdict).click()
        settle(page)
    expect(page.locator(".tag")).to_contain_text(["Liked: The Night Owl", "Not for me: The Tin Roof"])
    assert shown(page) == listed(server, where="price>=150", liked="h28", disliked="h31")


def test_each_click_counts_once_while_a_list_loads(page, server):
    visit(page)
    first, second, third, *_ = shown(page)
    held, cards = [], page.locator(".card")
    page.route("**/recommend?*", lambda route: held.append(route))
    for card, action in (0, "I liked it"), (1, "Hide"), (0, "I liked it"):
        button(cards.nth(card), action).click()
    # The answer comes while a button is held down.
    button(cards.nth(2), "Not for me").hover()
    page.mouse.down()
    with page.expect_response("**/recommend?*"):
        held.pop().continue_()
        page.unroute_all(behavior="ignoreErrors")
    page.wait_for_timeout(100)
    page.mouse.up()
    assert address(page) == [("liked", first), ("disliked", third), ("exclude", second)]

    fourth = shown(page)[0]
    button(page, "Hide").dblclick(delay=150)
    assert [id for field, id in address(page) if field == "exclude"] == [second, fourth]


def test_the_list_goes_on_to_its_end(page, server):
    visit(page)
    for length in 20, 30, 36:
        with page.expect_request(f"**/recommend?offset={(length - 1) // 10 * 10}&*"):
            button(page, "Show more").click()
        assert shown(page) == listed(server, n=length)
    expect(page.locator(".more")).to_have_text("That is all of them.")


def test_items_with_no_name_wait_until_they_are_asked_for(page, server):
    tell(server.client, "/items", [{"item": "77", "price": 3}])
    visit(page, where="price=3")
    assert shown(page) == []
    button(page, "Remove Only those with a name").click()
    expect(page.locator(".card h3")).to_have_text("Hotel 77")
    expect(page.get_by_label("Also those with no name")).to_be_checked()
    tell(server.client, "/items", [{"item": "77", "available": False}])


def test_empty_and_failed_lists_keep_the_request(page, server):
    alert = page.get_by_role("alert")
    visit(page, text="quiet", where="price<=1")
    button(alert, "Clear the filters").click()
    assert shown(page) == listed(server, text="quiet")
    expect(page.get_by_label("Your request")).to_have_value("quiet")

    page.route("**/recommend?*", lambda route: route.abort(), times=2)
    send(page, "clean")
    expect(alert).to_contain_text("The server cannot be reached")
    button(page, "Try again").click()
    settle(page)
    page.get_by_role("button", name="Find", exact=True).click()
    assert shown(page) == listed(server, text="clean")

    visit(page, where="colour=red")
    expect(alert).to_contain_text("colour")
    visit(page, item="none")
    expect(alert).to_contain_text("Not found")


def test_an_item_has_pros_and_cons_by_context_and_answers_questions(page, server):
    visit(page, item="h10")
    for context in None, "family":
        button(page.get_by_role("group", name="Whose reviews"), context or "All").click()
        profile = ask(server.client, "/item", item="h10", context=context)
        topics = [point["topic"].capitalize() for point in profile["pros"] + profile["cons"]]
        expect(page.locator(".point strong")).to_have_text(topics)
    assert shown(page, "#profile") == items_of(ask(server.client, "/similar", item="h10", n=6))

    for question in "are the staff friendly?", "is there a zorbing?":
        page.get_by_label("Your question").fill(question)
        page.keyboard.press("Enter")
        answer = ask(server.client, "/ask", item="h10", question=question)
        expect(page.locator(".answer .summary")).to_have_text(answer["text"])
        assert sorted(page.locator(".answer q").all_text_contents()) == sorted(texts(answer["quotes"]))
    expect(page.locator(".answer .sign")).to_have_text("?")


def test_quotes_go_on_by_date_and_open_into_their_reviews(page, server):
    visit(page, item="h10")
    point = page.locator(".columns li").first
    topic = ask(server.client, "/item", item="h10")["pros"][0]["topic"]
    button(point, "All quotes").click()
    button(point, "Latest").click()
    latest = ask(server.client, "/quotes", item="h10", topic=topic, order="latest", n=5)
    expect(point.locator("q")).to_have_text(texts(latest))
    button(point, "Read around it").click()
    around = ask(server.client, "/excerpt", review=latest[0]["review"], text=latest[0]["text"])
    assert around["before"] + around["after"]
    expect(point.locator("q").first).to_have_text(
        " ".join([*around["before"], around["text"], *around["after"]])
    )


def test_a_cell_gives_more_quotes_until_there_are_none(page, server):
    kinds = ["kind", "polite", "lovely", "helpful", "friendly", "attentive", "welcoming", "wonderful"]
    reviews = [{"item": "h36", "rating": 5, "text": f"The staff were really {kind} to us."} for kind in kinds]
    tell(server.client, "/reviews", reviews)
    quotes = ask(server.client, "/quotes", item="h36", aspect="service", n=100)
    assert len(quotes) > 5
    visit(page, item="h36", cell="service")
    panel = page.locator(".evidence .panel")
    button(panel, "Praise").click()
    for length in range(5, len(quotes), 5):
        expect(panel.locator("q")).to_have_text(texts(quotes[:length]))
        button(panel, "More quotes").click()
    expect(panel.locator("q")).to_have_text(texts(quotes))
    expect(panel).to_contain_text("These are all")


@in_both
def test_back_returns_to_the_same_place(page):
    def follow(link):
        link.scroll_into_view_if_needed()
        link.focus()
        scroll, name = page.evaluate("scrollY"), link.text_content()
        page.keyboard.press("Enter")
        expect(page.locator("#profile h1")).to_have_text(name)
        assert page.evaluate("scrollY") == 0 < scroll
        return scroll

    visit(page)
    button(page, "Show more").click()
    entry, similar = page.locator("#results h3 a").nth(14), page.locator(".similar h3 a").last
    in_list = follow(entry)
    button(page, "Service · All").click()
    settle(page)
    in_item = follow(similar)
    page.evaluate("history.back()")
    expect(similar).to_be_focused()
    expect(button(page, "Service · All")).to_have_attribute("aria-pressed", "true")
    assert page.evaluate("scrollY") == pytest.approx(in_item, abs=1)
    follow(similar)
    page.get_by_role("link", name="Back to the list").click()
    expect(entry).to_be_focused()
    assert page.evaluate("scrollY") == pytest.approx(in_list, abs=1)

    follow(entry)
    page.reload()  # Which forgets the views that the page kept
    page.get_by_role("link", name="Back to the list").click()
    expect(entry).to_be_in_viewport()


@in_both
def test_the_keyboard_reaches_everything(page):
    def tab_to(target):
        element = target.element_handle()
        for _ in range(60):
            page.keyboard.press("Tab")
            if element.evaluate("element => element === document.activeElement"):
                return
        pytest.fail(f"Tab never reached {target}")

    def press(*keys):
        for key in keys:
            page.keyboard.press(key)
        settle(page)

    visit(page)
    tab_to(button(page, "Family"))
    press("Space")
    tab_to(page.get_by_role("slider", name="Value"))
    press("ArrowRight", "ArrowRight")
    assert address(page) == [("context", "family"), ("care", "value=2")]
    tab_to(button(page, "Hide"))
    press("Enter")
    expect(page.locator(".card a").first).to_be_focused()
    press("Enter")
    expect(page.locator("#profile h1")).to_be_focused()
    tab_to(page.locator(".heatmap [aria-pressed=true]"))
    press(*["ArrowUp"] * 8, "ArrowDown", "Enter")
    expect(page.locator(".evidence h3")).to_have_text("Location · All")

    page.get_by_label("Find by name").fill("the ledger")
    expect(page.locator("#finder a").first).to_have_text("The Ledger")
    press("ArrowDown", "Enter")
    expect(page.locator("#profile h1")).to_have_text("The Ledger")


@pytest.mark.parametrize(
    ("page", "scheme", "width"),
    [("chromium", "light", 1280), ("chromium", "dark", 320), ("firefox", "light", 360)],
    indirect=["page"],
)
def test_it_fits_and_meets_wcag(page, scheme, width):
    def check():
        settle(page)
        assert page.evaluate("document.documentElement.scrollWidth - innerWidth") <= 0
        results = Axe().run(page, options={"runOnly": WCAG, "resultTypes": ["violations"]})
        assert not results.violations_count, results.generate_report()

    page.emulate_media(color_scheme=scheme)
    page.set_viewport_size({"width": width, "height": 800})
    visit(page, text="quiet, freindly staff, a zorbing, under $200", n=3)
    page.locator("details").evaluate_all("all => all.forEach(details => details.open = true)")
    page.get_by_label("Find by name").fill("the ledger")
    check()
    page.keyboard.press("Enter")
    button(page, "All quotes").click()
    page.get_by_label("Your question").fill("quiet")
    page.keyboard.press("Enter")
    check()
    assert page.locator(".heatmap").evaluate("map => map.scrollWidth - map.clientWidth") == 0
    expect(page.locator("figcaption")).to_be_visible()


def test_the_page_follows_the_language(page, server):
    visit(page, context="family")
    page.get_by_label("Language").select_option("fr")
    expect(page.locator("html")).to_have_attribute("lang", "fr")
    expect(button(page, "Famille")).to_have_attribute("aria-pressed", "true")
    picks = ask(server.client, "/recommend", context="family", language="fr")["items"]
    expect(page.locator(".summary")).to_have_text([pick["summary"] for pick in picks])
    expect(page.locator("q").first).to_have_attribute("lang", "en")
    page.locator(".card a").first.click()
    expect(page.get_by_role("link", name="Retour à la liste")).to_be_visible()


def test_a_users_list_asks_for_the_token(page, server):
    visit(page, user="u7")
    for token, before in (("wrong é😀", "This list is private"), (TOKEN, "That is not the token")):
        expect(page.get_by_role("alert")).to_contain_text(before)
        page.get_by_label("Token").fill(token)
        page.keyboard.press("Enter")
    assert shown(page) == items_of(ask(server.client, "/recommend", user="u7"))
    assert address(page) == [("user", "u7")]


def test_markup_in_reviews_and_names_stays_text(page, server):
    """The test supplies the quote too, since the model may well choose not to quote such a sentence."""
    text = f"😀 The {MARKUP} staff were wonderful."
    tell(server.client, "/items", [{"item": "marked", "name": MARKUP, "city": MARKUP}])
    tell(server.client, "/reviews", [{"item": "marked", "rating": 5, "text": f"{text} The room was lovely."}])
    start = text.index("staff")
    quote = {"text": text, "review": "r", "date": None, "marks": [[start, start + 5]], "language": "en"}
    page.route("**/quotes?*", lambda route: route.fulfill(json=[quote]))

    visit(page, where="item=marked", care="room", liked=MARKUP)
    page.get_by_role("link", name=MARKUP).click()
    expect(page.locator("#profile h1")).to_have_text(MARKUP)
    expect(page.locator(".evidence q")).to_have_text(text)
    expect(page.locator(".evidence mark")).to_have_text("staff")
    assert page.locator("main :is(script, img)").count() == 0
    assert page.evaluate("window.ran") is None
    tell(server.client, "/forget", {"item": "marked"})


def test_odd_ids_lead_to_their_pages(page, server):
    tell(
        server.client,
        "/items",
        [{"item": id, "name": f"Odd {n}", "price": 2} for n, id in enumerate(ODD_IDS)],
    )
    visit(page, where="price=2")
    assert sorted(shown(page)) == sorted(ODD_IDS)
    for number, id in enumerate(ODD_IDS):
        page.get_by_role("link", name=f"Odd {number}").click()
        expect(page.locator("#profile h1")).to_have_text(f"Odd {number}")
        assert dict(address(page))["item"] == id
        page.get_by_role("link", name="Back to the list").click()
        settle(page)
    tell(server.client, "/items", [{"item": id, "available": False} for id in ODD_IDS])


def test_the_docs_list_every_operation_and_try_them(page, server):
    page.goto("/docs")
    paths = ask(server.client, "/openapi.json")["paths"]
    expect(page.locator(".opblock")).to_have_count(sum(map(len, paths.values())))

    page.get_by_role("button", name="Authorize", exact=True).click()
    page.locator("#auth-bearer-value").fill(TOKEN)
    page.get_by_label("Apply credentials").click()
    page.get_by_role("button", name="Close").last.click()
    for operation, answer in {"Lists-recommend": '"quotes"', "Changes-forget": '"erased": 0'}.items():
        section = page.locator(f"#operations-{operation}")
        section.locator(".opblock-summary-control").click()
        section.get_by_role("button", name="Execute").click()
        expect(section.locator(".live-responses-table")).to_contain_text(answer)
