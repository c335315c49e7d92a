"""`simsocial explore` as its user meets it, in Chromium."""

import contextlib
import functools
import http.server
import os
import re
import shutil
import signal
import subprocess
import sys
import threading
from typing import NamedTuple

import psutil
import pytest
from playwright.sync_api import expect, sync_playwright

import simsocial
from simsocial.cli import invoke
from tests.explorer.sites import RANKING, SCORE, VOTES, eventually, living

pytestmark = pytest.mark.slow
expect.set_options(timeout=60_000)

LONG = "?site=digg-2006&pairs=200"  # about a minute's work
MARKUP = "<img src=x onerror=alert(1)>`<i>`{{7*7}}"


class Server(NamedTuple):
    address: str
    process: psutil.Popen

    def workers(self):
        return living(self.process.children(recursive=True))


@contextlib.contextmanager
def served(site, folder, port=0):
    command = [sys.executable, "-m", "simsocial", "explore", site, "--no-browser", "--port", port]
    process = psutil.Popen(
        [*map(str, command), "--workers", "2"],
        env=os.environ | {"TMPDIR": str(folder)},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    )
    try:
        line = process.stdout.readline() or process.stderr.read()
        yield Server(re.search(r"http://127\.0\.0\.1:\d+/", line)[0], process)
    finally:
        if process.poll() is None:
            process.terminate()
        complaints = process.communicate(timeout=30)[1]
    assert "Traceback" not in complaints, complaints


@pytest.fixture(scope="module")
def server(site_file, tmp_path_factory):
    with served(site_file, tmp_path_factory.mktemp("temporary")) as running:
        yield running


@pytest.fixture(scope="module")
def browser():
    names = ("chromium", "chromium-browser", "google-chrome")
    if not (program := next(filter(None, map(shutil.which, names)), None)):
        pytest.skip("install Chromium")
    rules = "--host-resolver-rules=MAP other.test 127.0.0.1"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=[rules, "--no-proxy-server"])


@pytest.fixture
def tabs(browser):
    with browser.new_context(viewport={"width": 1440, "height": 900}) as context:
        context.set_default_timeout(60_000)
        yield context


@pytest.fixture
def page(tabs, server):
    """An open page, which must log no error and fetch nothing from elsewhere."""
    page, faults = tabs.new_page(), []
    page.on("console", lambda message: faults.append(message.text))
    page.on("pageerror", faults.append)
    page.on("dialog", faults.append)
    own = (server.address, "data:")
    page.on("request", lambda request: request.url.startswith(own) or faults.append(request.url))
    page.goto(server.address)
    page.wait_for_selector("#hour")
    yield page
    assert not faults


def field(page, key):
    return page.locator(f'[id="{key}"]')


def enter(page, key, text):
    field(page, key).fill(text)
    field(page, key).press("Enter")


def answer(page, in_address=""):
    """The table of all numbers, once the address holds some text and the answer is whole."""
    page.wait_for_url(lambda url: in_address in url)
    page.wait_for_selector("[data-stage=done]")
    return [
        row.locator("td").all_text_contents() for row in page.locator("#numbers tbody tr").all()
    ]


def download(page, name, folder):
    with page.expect_download() as started:
        page.get_by_role("link", name=name).click()
    started.value.save_as(path := folder / started.value.suggested_filename)
    return path


def assert_as_the_command_line(page, in_address, folder):
    shown, file = answer(page, in_address), download(page, "Experiment file", folder)
    assert invoke(["experiment", file, "--out", folder / "out"]) == 0
    stored = simsocial.open_result(folder / "out")
    columns = [cells for _, cells, _ in simsocial.words.columns(stored.summary)]
    assert shown == list(map(list, zip(*columns, strict=True)))
    sentences = page.locator("#findings :is(p, li)").all_text_contents()
    assert sentences == [each.replace("`", "") for each in stored.findings]
    for row in stored.summary.to_dict("records"):
        at = f'tr[data-metric="{row["metric"]}"][data-design="{row["arm"]}"] .figure b'
        change = row["effect" if row["in percent"] == "–" else "in percent"]
        assert page.locator(at).all_text_contents() == [change]
    return stored


def test_a_changed_design_has_the_numbers_of_the_command_line(page, tmp_path):
    enter(page, VOTES, "9")
    stored = assert_as_the_command_line(page, "votes=9", tmp_path)
    assert "controls" in stored.summary
    assert any("was lengthened" in each for each in stored.cautions)
    report = download(page, "Report", tmp_path).read_text(encoding="utf-8")
    assert report == (tmp_path / "out/report.html").read_text(encoding="utf-8")


def test_so_have_a_formula_a_kept_design_a_sweep_and_a_doubt(page, tmp_path):
    field(page, RANKING).select_option("formula")
    enter(page, SCORE, "(votes + comments) / (age + 1) ** 2")
    page.get_by_text("Keep and compare").click()
    page.fill("#keep-name", "by talk")
    page.get_by_role("button", name="Keep", exact=True).click()
    expect(field(page, RANKING)).to_have_value("newest")
    page.get_by_text("Sweep one control").click()
    page.select_option("#sweep-key", VOTES)
    enter(page, "sweep-values", "4, 9")
    page.get_by_text("Doubt an assumption").click()
    page.select_option("#doubt-key", "users.visit_rate")
    enter(page, "doubt-range", "[20, 80]")
    stored = assert_as_the_command_line(page, "doubt.", tmp_path)
    assert set(stored.summary["arm"]) == {"by talk", "promotion.votes=4", "promotion.votes=9"}
    expect(page.locator("#curve img")).to_be_visible()
    expect(page.locator(".with-doubt").first).to_be_visible()
    page.select_option("#shown", "promotion.votes=9")
    expect(page.locator(".page h3")).to_have_text(["Baseline", "promotion.votes=9"])


def test_so_has_a_fitted_site_with_its_other_settings(page, server, tmp_path):
    page.goto(server.address + "?site=hacker-news&both.time.duration=1d&pairs=4&lengthen=no")
    enter(page, "interface.ranking.gravity", "1.2")
    expect(page.locator("#unchecked")).to_contain_text("may depend on the site's assumptions")
    assert "with doubt" in assert_as_the_command_line(page, "gravity", tmp_path).summary
    expect(page.locator("#unchecked")).to_have_count(0)


def test_effects_appear_early_and_are_not_called_clear_at_first(page):
    seen = []
    page.on("websocket", lambda socket: socket.on("framereceived", seen.append))
    page.reload()
    enter(page, VOTES, "12")
    answer(page, "votes=12")
    looks = {int(m[1]): frame for frame in seen if (m := re.search(r'data-pairs=\\"(\d+)', frame))}
    assert list(looks) == [2, 4, 8, 12, 16, 20]
    verdicts = {n: set(re.findall(r'verdict\\">([^<]*)', frame)) for n, frame in looks.items()}
    assert verdicts[2] == verdicts[4] == {"Too early"}
    assert "Too early" not in verdicts[20]


def test_a_bad_value_is_explained_beside_its_control_and_loses_nothing(page, site_file):
    enter(page, VOTES, "9")
    before = answer(page, "votes=9")
    enter(page, VOTES, "-3")
    with pytest.raises(simsocial.InputError) as in_a_file:
        simsocial.load_scenario(site_file, {VOTES: -3})
    for _ in range(2):
        expect(field(page, f"control:{VOTES}").get_by_role("alert")).to_have_text(
            str(in_a_file.value)
        )
        expect(field(page, VOTES)).to_have_value("-3")
        assert answer(page, "typed.") == before
        page.reload()


def test_the_address_holds_the_state_and_back_undoes(page, tabs):
    enter(page, VOTES, "9")
    before = answer(page, "votes=9")
    page.locator("#hour").fill("20")
    expect(page.locator("#moment")).to_have_text("Day 1, 20:00")
    page.locator(".page button").first.click()
    expect(page.locator("#votes")).to_be_visible()
    bookmark = tabs.new_page()
    bookmark.goto(page.url)
    assert answer(bookmark) == before
    for part in ("#columns", "#moment", "#story"):
        expect(bookmark.locator(part)).to_have_text(page.locator(part).text_content())
    enter(page, VOTES, "11")
    assert answer(page, "votes=11") != before
    page.go_back()
    expect(field(page, VOTES)).to_have_value("9")


def test_a_bookmark_of_another_site_says_so(page, server):
    page.goto(server.address + "?site=elsewhere")
    expect(page.locator("#offline")).to_contain_text("for the site “elsewhere”")
    page.get_by_role("link", name="Start afresh").click()
    expect(page.locator("#site")).to_have_value("small")


def test_the_clock_plays_and_a_story_is_followed(page):
    field(page, RANKING).select_option("reddit_hot")
    expect(page.locator(".page h3")).to_have_text(["Baseline", "New design"])
    before = page.locator("#columns").text_content()
    page.get_by_role("button", name="Play").click()
    expect(page.locator("#columns")).not_to_have_text(before)
    page.get_by_role("button", name="Pause").click()
    page.locator(".page button").first.click()
    for figure in ("#votes", "#ranks", "#threads", "#fates"):
        expect(page.locator(figure)).not_to_have_js_property("naturalWidth", 0)
    expect(page.locator("#story")).to_contain_text("It applies only to “Baseline”")
    expect(page.locator("#worlds li")).to_have_count(2)


def test_it_works_by_keyboard_at_a_tablets_width(page):
    page.set_viewport_size({"width": 768, "height": 1024})

    def tab_to(selector):
        for _ in range(80):
            page.keyboard.press("Tab")
            if page.evaluate("it => document.activeElement.matches(it)", selector):
                return
        pytest.fail(f"Tab never reaches {selector}")

    tab_to(f'[id="slider:{VOTES}"]')
    for value in ("7", "8"):  # the second needs the focus to have stayed
        page.keyboard.press("ArrowRight")
        answer(page, f"votes={value}")
    expect(field(page, VOTES)).to_have_value("8")
    tab_to(".page button")
    page.keyboard.press("Enter")
    expect(page.locator("#fates")).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") <= 768
    unnamed = "all => all.filter(it => !it.labels.length && !it.ariaLabel).map(it => it.outerHTML)"
    assert not page.eval_on_selector_all("input, select", unnamed)
    assert all(page.locator("#effects tbody .verdict").all_text_contents())


def test_any_control_can_be_found_and_made_common_to_the_designs(page):
    page.fill("#search", "herding")
    enter(page, "users.herding", "0.5")
    page.get_by_label("In the baseline too").check()
    page.fill("#search", "see scores")
    field(page, "interface.scores").select_option("hidden")
    assert answer(page, "both.users.herding=0.5&new.interface.scores=hidden")
    page.get_by_role("button", name="Reset all").click()
    expect(page.locator(".invitation")).to_be_visible()


def test_users_text_stays_text(page, tmp_path):
    expect(page.locator(".about")).to_have_text("A small <b>site</b>")
    enter(page, VOTES, "9")
    page.get_by_text("Keep and compare").click()
    enter(page, "keep-name", MARKUP)
    enter(page, "interface.page_size", MARKUP)
    page.fill("#search", MARKUP)
    assert answer(page, "typed.")[0][0] == MARKUP
    expect(page.locator(".page h3").last).to_have_text(MARKUP)
    assert not page.locator("img[src=x]").count()
    assert "<img src=x" not in download(page, "Report", tmp_path).read_text(encoding="utf-8")


def test_a_formula_cannot_run_code_even_where_the_scenario_may(tabs, site_file, tmp_path):
    (code := tmp_path / "mine.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    with simsocial.explorer.Explorer(site_file, port=0, allow_code=True) as explorer:
        page = tabs.new_page()
        page.goto(explorer.address)
        field(page, RANKING).select_option("formula")
        for text, why in [(f"{code}:score", "cannot name a file"), ("open(1)", "open")]:
            enter(page, SCORE, text)
            expect(field(page, f"error:{SCORE}")).to_contain_text(why)
        answer(page)
    assert not (tmp_path / "ran").exists()


def test_a_setting_that_is_too_large_is_refused_with_no_run(page, server):
    eventually(lambda: not server.workers())
    page.fill("#search", "users.count")
    enter(page, "users.count", "90000000")
    expect(field(page, "error:users.count")).to_contain_text("Too large to explore")
    assert not server.workers()


def test_other_sites_and_other_names_are_refused(tabs, server, tmp_path):
    page = tabs.new_page()
    assert page.goto(server.address.replace("127.0.0.1", "other.test")).status == 403
    (tmp_path / "index.html").write_text(f'<a href="{server.address}">link</a>')
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as other:
        threading.Thread(target=other.serve_forever, daemon=True).start()
        page.goto(f"http://127.0.0.1:{other.server_port}/")
        opens = """address => new Promise(end => {
            const socket = new WebSocket(address);
            socket.onopen = socket.onerror = event => end(event.type === "open");
        })"""
        assert not page.evaluate(opens, live := server.address.replace("http", "ws") + "live")
        with page.expect_response(server.address) as followed:
            page.click("a")
        assert followed.value.status == 403
        other.shutdown()
    page.goto(server.address)
    assert page.evaluate(opens, live)


def at_work(page, server):
    """Start a long experiment, and give the processes that compute it."""
    page.goto(f"{server.address}{LONG}&new.{VOTES}=60")
    page.wait_for_selector(".page + .page")
    page.wait_for_selector("#effects")
    return eventually(lambda: len(found := server.workers()) >= 3 and found)


def test_a_newer_change_and_a_closed_tab_cancel_the_older_work(page, server):
    older = at_work(page, server)
    enter(page, VOTES, "70")
    eventually(lambda: not living(older), 5)
    page.close()
    eventually(lambda: not server.workers(), 5)


def test_two_tabs_do_not_disturb_each_other(page, tabs, server):
    enter(page, VOTES, "10")
    alone = answer(page, "votes=10")
    at_work(other := tabs.new_page(), server)
    pairs = other.locator("#findings").get_attribute("data-pairs")
    for text in ("13", "10"):
        enter(page, VOTES, text)
        assert (answer(page, f"votes={text}") == alone) == (text == "10")
    expect(other.locator("#findings")).not_to_have_attribute("data-pairs", pairs)
    expect(field(other, VOTES)).to_have_value("60")


@pytest.mark.parametrize("how", ["Ctrl-C", "killed"])
def test_no_worker_is_left_behind(how, tabs, site_file, tmp_path):
    page = tabs.new_page()
    with served(site_file, tmp_path) as server:
        workers = at_work(page, server)
        os.killpg(server.process.pid, signal.SIGINT) if how == "Ctrl-C" else server.process.kill()
        assert server.process.wait(10) == (130 if how == "Ctrl-C" else -signal.SIGKILL)
        eventually(lambda: not living(workers), 5)
    expect(page.locator("#offline")).to_contain_text("The explorer has stopped")
    if how == "Ctrl-C":
        assert not list(tmp_path.iterdir())
        with served(site_file, tmp_path, server.address.strip("/").rpartition(":")[2]):
            expect(page.locator("#offline")).to_be_hidden()
            expect(field(page, VOTES)).to_have_value("60")
