"""Fixtures for pages in real headless browsers: each test runs in Chromium and in Firefox."""

import shutil
import subprocess
from contextlib import contextmanager

import pytest

playwright = pytest.importorskip("playwright.sync_api", reason="playwright is not installed")
FLAGS = [
    *("--disable-gpu", "--disable-quic", "--no-first-run"),
    *("--disable-background-networking", "--disable-component-update", "--disable-sync"),
]
BROWSERS = {
    "chromium": (("chromium", "chromium-browser"), {"args": FLAGS}),
    # This channel drives an ordinary Firefox, by WebDriver BiDi. The default needs Playwright's own build.
    "firefox": (("firefox", "firefox-esr"), {"channel": "moz-firefox"}),
}
DESKTOP, PHONE = {"width": 1200, "height": 800}, {"width": 390, "height": 720}
DRAWN = "() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))"


@contextmanager
def launched(kind, **extra):
    names, settings = BROWSERS[kind.name]
    if not (program := next(filter(None, map(shutil.which, names)), None)):
        pytest.skip(f"{kind.name} is not on PATH")
    if shutil.which("fc-list") and not subprocess.check_output(["fc-list"]):
        pytest.skip("a browser may crash on a machine with no font at all")
    with kind.launch(executable_path=program, **settings, **extra) as browser:
        yield browser


@pytest.fixture(
    scope="module", params=[pytest.param(name, marks=pytest.mark.xdist_group(name)) for name in BROWSERS]
)
def browser(request):
    with playwright.sync_playwright() as driver, launched(getattr(driver, request.param)) as browser:
        yield browser


def is_firefox(page):
    return page.context.browser.browser_type.name == "firefox"


def new_tab(browser, **settings):
    tab = browser.new_page(**settings)
    tab.faults, tab.fetched = [], []
    tab.on("pageerror", lambda error: tab.faults.append(error))
    tab.on("console", lambda message: message.type == "error" and tab.faults.append(message.text))
    tab.on("request", lambda request: tab.fetched.append(request.url))
    return tab


@pytest.fixture(scope="module")
def tab(browser):
    return new_tab(browser, viewport=DESKTOP)


@pytest.fixture
def visit(tab, tmp_path):
    """Opens a page. Every test also fails on an error in the console, or on a request for anything else."""
    path = tmp_path / "page.html"
    tab.faults.clear()
    tab.fetched.clear()

    def visit(write, size=DESKTOP):
        write(path)
        tab.set_viewport_size(size)
        tab.goto(path.as_uri())
        tab.evaluate(DRAWN)
        return tab

    yield visit
    tab.evaluate(DRAWN)
    tab.evaluate("localStorage.clear()")
    assert tab.faults == []
    assert set(tab.fetched) <= {path.as_uri()}


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def double_click(page, x, y):
    """Firefox does not count up the clicks that Playwright sends it, so there a script makes the second."""
    if not is_firefox(page):
        return page.mouse.dblclick(x, y)
    page.mouse.click(x, y)
    page.evaluate(
        """([clientX, clientY]) => document.elementFromPoint(clientX, clientY)
            .dispatchEvent(new MouseEvent("click", { clientX, clientY, detail: 2, bubbles: true }))""",
        [x, y],
    )


@contextmanager
def on_a_dark_system(page):
    """The page where the system's theme is dark. Firefox can only be started that way."""
    if is_firefox(page):
        with launched(
            page.context.browser.browser_type, firefox_user_prefs={"ui.systemUsesDarkTheme": 1}
        ) as dark:
            (tab := dark.new_page()).goto(page.url)
            yield tab
    else:
        page.emulate_media(color_scheme="dark")
        yield page
        page.emulate_media(color_scheme="light")
