"""The page, in real Chromium."""

import shutil
from urllib.parse import parse_qsl, urlencode, urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright
from server.running import ODD_IDS, TOKEN, Server, ask, items_of, tell

CHROMIUM = shutil.which("chromium")
MARKUP = "<script>window.ran = 1</script><img src=x onerror='window.ran = 1'>"

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs chromium on PATH")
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
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=["--disable-gpu"])


@pytest.fixture
def page(browser, server):
    """A tab that must end with no script error, no breach of the policy, and no request to anywhere else."""
    page, faults = browser.new_page(base_url=server.url, reduced_motion="reduce"), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
    page.on("request", lambda request: request.url.startswith(server.url) or faults.append(request.url))
    yield page
    page.close()
    assert faults == []


def settle(page):
    page.wait_for_selector("main[aria-busy=false]")


def visit(page, **query):
    page.goto(f"/?{urlencode(query, doseq=True)}")
    settle(page)


def shown(page, within="#results"):
    settle(page)
    return page.locator(f"{within} .card").evaluate_all("cards => cards.map(card => card.dataset.item)")


def address(page):
    return parse_qsl(urlsplit(page.url).query)


def button(page, name):
    return page.get_by_role("button", name=name).first


def test_cards_show_reasons_marked_quotes_bars_and_drawbacks(page, server):
    visit(page, context="business", n=30)
    picks = ask(server.client, "/recommend", context="business", n=30)["items"]
    assert shown(page) == [pick["item"] for pick in picks]
    quotes = [quote for pick in picks for reason in pick["reasons"] for quote in reason["quotes"]]
    assert sorted(page.locator("q").all_text_contents()) == sorted(quote["text"] for quote in quotes)
    marked = [quote["text"][start:end] for quote in quotes for start, end in quote["marks"]]
    assert sorted(page.locator("mark").all_text_contents()) == sorted(marked)
    drawbacks = sum(reason["kind"] == "drawback" for pick in picks for reason in pick["reasons"])
    assert page.locator(".drawback").count() == drawbacks > 0
    verdict = ask(server.client, "/item", item=picks[0]["item"])["verdicts"][0]
    share = page.locator(".bar").first.evaluate("bar => bar.style.getPropertyValue('--share')")
    assert float(share) == pytest.approx(verdict["positive"] / (verdict["positive"] + verdict["negative"]))


def test_changing_the_context_changes_the_list_and_back_undoes_it(page):
    visit(page, context="business")
    business = shown(page)
    button(page, "Family").click()
    assert shown(page)[0] != business[0]
    assert address(page) == [("context", "family")]
    expect(button(page, "Family")).to_have_attribute("aria-pressed", "true")
    expect(page.locator(".move").first).to_be_visible()
    page.go_back()
    expect(button(page, "Business")).to_have_attribute("aria-pressed", "true")
    assert shown(page) == business


def test_the_address_holds_every_control(page, server):
    visit(page)
    page.get_by_label("Your request").fill("quiet & clean")
    page.keyboard.press("Enter")
    page.get_by_label("City", exact=True).select_option("Port Alder")
    page.get_by_label("Highest price").fill("300")
    page.keyboard.press("Tab")
    page.get_by_role("slider", name="Sleep").fill("2")
    page.get_by_role("slider", name="Diversity").fill("0.5")
    query = {"text": "quiet & clean", "where": ["city=Port Alder", "price<=300"], "care": "sleep=2"}
    expected = items_of(ask(server.client, "/recommend", **query, diversity=0.5))
    assert shown(page) == expected

    page.reload()
    assert shown(page) == expected
    for name, value in {
        "Your request": "quiet & clean",
        "City": "Port Alder",
        "Highest price": "300",
    }.items():
        expect(page.get_by_label(name, exact=True)).to_have_value(value)
    expect(page.get_by_role("slider", name="Sleep")).to_have_value("2")
    button(page, "Remove city").click()
    expect(page.get_by_label("City", exact=True)).to_have_value("")


def test_liking_hiding_and_asking_for_more(page):
    visit(page)
    first = shown(page)[0]
    button(page, "I liked it").click()
    second = shown(page)[0]
    button(page, "Hide").click()
    assert address(page) == [("liked", first), ("exclude", second)]
    settle(page)
    button(page, "Show more").click()
    assert len(set(shown(page)) - {first, second}) == 20


def test_the_heat_map_opens_quotes_beside_similar_items(page, server):
    visit(page, item="h1")
    verdicts = ask(server.client, "/item", item="h1")["verdicts"]
    assert page.locator(".heatmap button").count() == len(verdicts)
    verdict = next(v for v in verdicts if (v["aspect"], v["context"]) == ("service", "business"))
    button(page, "Service, in business reviews").click()
    expect(page.locator(".testimony q")).to_have_text(
        [q["text"] for q in verdict["praise"] + verdict["complaints"]]
    )
    assert shown(page, "#profile") == items_of(ask(server.client, "/similar", item="h1", n=6))


def test_the_keyboard_reaches_everything(page):
    def tab_to(target):
        for _ in range(40):
            page.keyboard.press("Tab")
            if target.evaluate("element => element === document.activeElement"):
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
    tab_to(page.locator(".card a").first)
    press("Enter")
    expect(page.locator("#profile h1")).to_be_focused()
    tab_to(page.locator(".heatmap [aria-pressed=true]"))
    press(*["ArrowLeft"] * 10, *["ArrowUp"] * 10, "ArrowDown", "Enter")
    expect(page.locator(".testimony h3")).to_have_text("Location, in all reviews")

    page.get_by_label("Find by name").press_sequentially("the exch")
    expect(page.locator("#finder a")).to_have_text(["The Exchange"])
    press("ArrowDown", "Enter")
    expect(page.locator("#profile h1")).to_have_text("The Exchange")


def test_it_fits_a_phone(page):
    page.set_viewport_size({"width": 320, "height": 640})
    for query in ({"item": "h1"}, {"context": "family"}):
        visit(page, **query)
        assert page.evaluate("document.documentElement.scrollWidth") == 320
    expect(page.get_by_role("slider", name="Diversity")).to_be_hidden()
    page.get_by_text("Filters and priorities").click()
    expect(page.get_by_role("slider", name="Diversity")).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") == 320


def test_empty_and_error_states_say_what_to_do(page):
    alert = page.get_by_role("alert")
    visit(page, where="price<=1")
    expect(alert).to_contain_text("Nothing matches")
    button(page, "Clear the filters").click()
    assert len(shown(page)) == 10

    page.route("**/recommend?*", lambda route: route.abort(), times=1)
    button(page, "Family").click()
    expect(alert).to_contain_text("The server cannot be reached")
    button(page, "Try again").click()
    assert len(shown(page)) == 10

    visit(page, where="colour=red")
    expect(alert).to_contain_text("colour")
    visit(page, item="none")
    expect(alert).to_contain_text("Not found")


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
    profile, start = ask(server.client, "/item", item="marked"), text.index("staff")
    for verdict in profile["verdicts"]:
        verdict["praise"] = [{"text": text, "review": "r", "date": None, "marks": [[start, start + 5]]}]
    page.route("**/item?*", lambda route: route.fulfill(json=profile))

    visit(page, where="item=marked", text=MARKUP)
    page.get_by_role("link", name=MARKUP).click()
    expect(page.locator("#profile h1")).to_have_text(MARKUP)
    expect(page.locator(".testimony q")).to_have_text(text)
    expect(page.locator(".testimony mark")).to_have_text("staff")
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
