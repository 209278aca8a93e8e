"""The web page, in Chromium."""

import os
import re
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.app.running import EXAMPLE, PATIENCE_SECONDS, TURTLE, server_without_models

PATIENCE_MS = 200 * PATIENCE_SECONDS
MARKUP = "<img src=x onerror=alert(1)>"
NODES = "classes => document.querySelector('graph-drawing').cy.$(classes).map(e => e.data('text'))"


@pytest.fixture(scope="module")
def browser():
    path = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if path is None:
        (pytest.fail if "CI" in os.environ else pytest.skip)("Chromium is not on the PATH.")
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=path) as browser:
        yield browser


@pytest.fixture
def visit(browser):
    """Any script error, pop-up, breach of the security policy or request to another host fails the test."""
    faults = []
    with browser.new_context() as context:

        def visit(client, graph="example"):
            page, origin = context.new_page(), str(client.base_url).rstrip("/")
            page.set_default_timeout(PATIENCE_MS)
            page.on("pageerror", lambda error: faults.append(error))
            page.on("dialog", lambda dialog: faults.append(dialog.message))
            page.on("console", lambda line: "Failed to load" in line.text or faults.append(line.text))
            page.on("request", lambda request: request.url.startswith(origin) or faults.append(request.url))
            page.goto(f"{origin}/#graph={graph}")
            return page

        yield visit
    assert not faults


def button(within, name):
    return within.get_by_role("button", name=name, exact=True)


def ask(page, question):
    page.get_by_label("Question", exact=True).fill(question)
    page.keyboard.press("Enter")
    return answered(page)


def answered(page):
    card = page.locator("article").last
    expect(card.locator(".feedback")).to_be_visible()
    return card


def drop(page, name, text):
    files = page.evaluate_handle(
        "([name, text]) => { const d = new DataTransfer(); d.items.add(new File([text], name)); return d }",
        [name, text],
    )
    page.dispatch_event("main", "drop", {"dataTransfer": files})


def click_node(page, text):
    place = page.evaluate(
        "text => document.querySelector('graph-drawing').cy.$(`node[text = '${text}']`).renderedPosition()",
        text,
    )
    page.locator("graph-drawing").click(position=place)


def test_a_conversation_by_keyboard(visit, served):
    page = visit(served)
    expect(page.get_by_title("lighthouses/builtBy")).to_contain_text("lighthouse → company")
    button(page, "Ask").focus()
    page.keyboard.type("/What is the height of saltg")
    expect(page.get_by_role("option", name="Saltgate Light")).to_be_visible()
    for key in ("ArrowDown", "Enter", "?", "Enter"):
        page.keyboard.press(key)
    card = answered(page)
    expect(card.locator("h2")).to_have_text("What is the height of Saltgate Light?")
    expect(card.locator(".answers")).to_have_text("33")
    expect(card.locator(".reading")).to_have_text(re.compile(r"height.*\d+% confident", re.S))

    card = ask(page, "Which company built it?")
    expect(card.locator(".answers")).to_have_text("Lantern Guild")
    assert page.evaluate(NODES, ".answer") == ["Lantern Guild"]
    click_node(page, "Lantern Guild")
    expect(card.locator(".about")).to_contain_text("company")
    assert {"1788", "Cinder Point Light"} < set(page.evaluate(NODES, "node"))
    button(card, "SPARQL").click()
    expect(card.locator("pre")).to_contain_text("builtBy")


def test_examples_inference_and_search_on_a_dark_narrow_screen(visit, served):
    page = visit(served)
    page.set_viewport_size({"width": 360, "height": 700})
    page.locator(".examples button").first.click()
    expect(answered(page).locator(".answers")).to_be_visible()

    ask(page, "How many ships are there?")
    style = "([what, name]) => document.querySelector('graph-drawing').cy.$(what).style(name)"
    assert page.evaluate(style, [".inferred", "line-style"]) == "dashed"
    light = page.evaluate(style, ["node", "color"])
    page.emulate_media(color_scheme="dark")
    expect(page.locator("body")).to_have_css("background-color", "rgb(16, 21, 20)")
    page.evaluate("new Promise(requestAnimationFrame)")
    assert page.evaluate(style, ["node", "color"]) != light
    assert page.evaluate("[...document.querySelectorAll('body, .turns')].every(e => e.scrollWidth <= 360)")

    button(page, "Graph panel").click()
    page.get_by_label("Find a thing").fill("marigol")
    page.get_by_label("Search").get_by_role("button", name="Marigold").click()
    expect(page.locator("article").last.locator(".about")).to_contain_text("cutter")


def test_another_reading_and_feedback(visit, served):
    def stored():
        return [(one["answers"], one["correct"]) for one in served.get("/graphs/example/feedback").json()]

    def has_other_readings(question):
        return served.post("/graphs/example/query", json={"question": question}).json()["alternatives"]

    vague = (
        "What is the size of Skarrow?",
        "What is the figure for Fennay?",
        "Who looks after Saltgate Light?",
    )
    page = visit(served)
    card = ask(page, next(filter(has_other_readings, vague)))
    card.locator(".others").evaluate("details => details.open = true")
    other = card.locator(".others button span").first
    reading = other.inner_text()
    other.click()
    expect(card.locator(".reading")).to_contain_text(reading)

    button(card, "Wrong").click()
    card.locator("textarea").fill("4.6\n")
    assert [correct for _, correct in stored()] == [False]
    button(card, "Save correction").click()
    expect(page.locator(".training")).to_contain_text("1 marked answer")
    expect(card.locator(".feedback")).to_contain_text("Corrected")
    assert stored() == [(["4.6"], True)]
    button(card, "Undo").click()
    expect(card.locator(".feedback")).to_contain_text("Is this right?")
    assert stored() == []


def test_a_dropped_file_with_markup_in_its_labels(visit, served):
    page = visit(served)
    button(page, "New graph").click()
    page.get_by_label("Name", exact=True).fill("dropped")
    page.keyboard.press("Enter")
    expect(page.locator(".welcome")).to_contain_text("“dropped”")
    label = "<http://www.w3.org/2000/01/rdf-schema#label>"
    turtle = f'@prefix : <urn:x:> .\n:Petrel :captain :c .\n:c a :c ; {label} "{MARKUP}" .\nnonsense .\n'
    try:
        drop(page, "<b>crew.ttl", turtle)
        expect(page.get_by_role("alert")).to_contain_text("line 4")
        button(page, "Load what can be read").click()
        expect(page.locator(".uploads")).to_contain_text("3 triples added, 1 bad line skipped")
        card = ask(page, "Who is the captain of Petrel?")
        expect(card.locator(".answers")).to_have_text(MARKUP)
        button(card, "Triples").click()
        card.locator("table").get_by_text(MARKUP).first.click()
        expect(card.locator(".about b")).to_have_text(MARKUP)
        expect(page.locator("aside")).to_contain_text(MARKUP)
        assert page.locator("img").count() == 1  # the logo
    finally:
        served.delete("/graphs/dropped")


def test_a_key_is_asked_for_and_training_is_watched(visit, tmp_path):
    key = "a-key-for-this-test-alone"
    with server_without_models(data=tmp_path, api_key=key) as client:
        headers = TURTLE | {"Authorization": f"Bearer {key}"}
        client.put("/graphs/example/triples", content=EXAMPLE.read_bytes(), headers=headers)
        assert "default-src 'self'" in client.get("/").headers["content-security-policy"]
        page = visit(client)
        for attempt, result in (("wrong", "not accepted"), (key, "135 triples")):
            page.locator("dialog input").fill(attempt)
            page.keyboard.press("Enter")
            expect(page.locator("body")).to_contain_text(result)
        page.reload()
        expect(page.locator("main")).to_contain_text("The models are loading")

        button(page, "Train").click()
        expect(page.locator(".training progress")).to_be_visible()
        button(page, "Stop").click()
        expect(page.locator(".training")).to_contain_text("Training was stopped")
        page.close()
