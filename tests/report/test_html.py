import shutil

import pytest

from tests.helpers import SAMPLES, arc
from tests.standins import FINAL

TOUR = SAMPLES / "tour.ori"
HOSTILE = "</script><img src=x onerror=f()><!--"


@pytest.fixture(scope="module")
def browser():
    api = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("Chromium is not installed")
    with api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--disable-background-networking"])


@pytest.fixture
def report(cli, browser, tmp_path):
    """Opens a command's report, and afterwards checks that it raised no error and fetched nothing."""
    noise, path = [], tmp_path / "report.html"

    def open_report(*arguments, fragment="", **context):
        assert "wrote" in cli(*arguments, "--html", path).out
        page = browser.new_page(viewport={"width": 1600, "height": 900}, **context)
        page.on("pageerror", lambda error: noise.append(error))
        page.on("console", lambda message: noise.append(message.text))
        page.on("request", lambda request: request.url.startswith(path.as_uri()) or noise.append(request.url))
        page.goto(path.as_uri() + fragment)
        return page

    yield open_report
    assert noise == []


def test_stepping_and_following_a_value(report):
    page = report("step", TOUR, fragment="#fn=announce&pass=lowered&line=1")
    page.locator("#code [data-value]").first.click()
    assert page.locator("#code .lit").all_inner_texts()[:2] == ["%0", "%2"]
    for _ in range(2):
        page.keyboard.press("}")
    assert page.locator("#code .lit").count() > 2
    page.keyboard.press("ArrowRight")
    assert "pass=tail_calls" in page.url or "pass=merge_blocks" in page.url
    assert page.locator("#graph .edited").count() > 0
    assert page.locator("#passes .chart").count() == 7


def test_a_finding_has_its_witness_path_and_reads_without_scripts(report):
    page = report("check", SAMPLES / "rename.log")
    assert page.locator("#graph g.witness").all_text_contents() == ["~bb0", "~bb2", "bb3"]
    for _ in range(3):
        page.keyboard.press("w")
    assert "RcDec %2" in page.locator(".row.here").inner_text()
    page.locator("main a").first.click()
    page.wait_for_selector(".row.here:has-text('RcDec %2')")
    plain = report("check", SAMPLES / "rename.log", java_script_enabled=False)
    assert "path: bb0 → bb2 → bb3" in plain.locator("main").inner_text()


def test_light_and_dark(report):
    page = report("step", TOUR, color_scheme="dark")
    colours = []
    for _ in range(2):
        colours.append(page.evaluate("getComputedStyle(document.body).backgroundColor"))
        page.keyboard.press("T")
    assert colours == ["rgb(20, 23, 31)", "rgb(252, 252, 250)"]


def test_hostile_text_stays_text(report, write):
    path = write("<img src=y>.arc", arc(f'%0: str = "{HOSTILE}"; %1: int = 0; Return %1', name="<b>f"))
    page = report("check", path)
    assert page.locator("img").count() == 0
    assert HOSTILE in page.locator("#code").inner_text()
    assert HOSTILE in page.locator("details").first.inner_text()


def test_diff_dual_test_and_census(report, write):
    assert "release removed" in report("diff", TOUR, "--plant", "drop-release").locator("#changes").inner_text()
    page = report("dual", TOUR, "--plant", "drop-retain")
    assert "behaviour first changes in realize_rc_reuse" in page.locator("main").inner_text()
    assert page.locator("#heap .life.fault").count() == 1
    page = report("test", SAMPLES / "snapshots", "temporary", "--plant", "drop-release")
    assert "clean → fault" in page.locator("main").inner_text()
    page = report("census", SAMPLES / "faults", "-k", "one-arm")
    page.locator(".bucket summary").first.click()
    assert "one-arm-forgets.bad.arc" in page.locator(".bucket").first.inner_text()


def test_private_things_stay_out(cli, toolchain, tmp_path, monkeypatch):
    for name, value in (
        ("HOME", str(tmp_path)),
        ("API_TOKEN", "hunter2"),
        ("ORI_REGISTRY_TOKEN", "hunter3"),
        ("ORI_X", "1"),
    ):
        monkeypatch.setenv(name, value)
    files = "--html", tmp_path / "r.html", "--save", tmp_path / "r.json"
    cli("dual", toolchain.source, "--env", "my_token=hunter4", *files)
    assert "$my_token" in (tmp_path / "r.html").read_text()
    for text in ((tmp_path / "r.html").read_text(), (tmp_path / "r.json").read_text()):
        assert ("~/checkout/hello.ori" in text, "ORI_X" in text) == (True, True)
        assert (str(tmp_path) in text, "hunter" in text) == (False, False)


def test_only_a_report_is_overwritten(cli, write, tmp_path):
    source, mine = write("a.arc", FINAL), write("mine.html", "<!DOCTYPE html>\n<p>mine")
    assert [cli("step", source, "--html", path).code for path in (mine, source, *[tmp_path / "r.html"] * 2)] == [
        2,
        2,
        0,
        0,
    ]
    assert (mine.read_text(), source.read_text()) == ("<!DOCTYPE html>\n<p>mine", FINAL)
