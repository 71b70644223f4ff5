import random
import re
import shutil
from urllib.parse import parse_qs

import pytest

from tests.helpers import SAMPLES, arc
from tests.samples import COPIES, PARCELS
from tests.scenes import SCENES, leak, picture_path, review, step, wrong_result
from tests.standins import FINAL

TOUR = SAMPLES / "tour.ori"
LEAKS_IN_A_LOOP = """@main () -> void = for turn in 0..5 do {
    let text = `a text too long to be kept inline {turn}`;
    print(msg: text)
};
"""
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

    def open_report(*arguments, fragment="", width=1600, **context):
        assert "wrote" in cli(*arguments, "--html", path).out
        page = browser.new_page(viewport={"width": width, "height": 900}, **context)
        page.on("pageerror", lambda error: noise.append(error))
        page.on("console", lambda message: noise.append(message.text))
        page.on("request", lambda request: request.url.startswith(path.as_uri()) or noise.append(request.url))
        page.goto(path.as_uri() + fragment)
        return page

    yield open_report
    for context in browser.contexts:
        context.close()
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


SPILLING = """() => [...document.querySelectorAll('#code .row > div, .lines > *, h1, #answer')]
    .filter((node) => node.scrollWidth > node.clientWidth + 1).map((node) => node.textContent)"""
THROUGH_BLOCKS = """() => {
  const boxes = [...document.querySelectorAll('#graph rect')].map((rect) => rect.getBBox());
  const isInside = (p, b) => p.x > b.x + 1 && p.x < b.x + b.width - 1 && p.y > b.y + 1 && p.y < b.y + b.height - 1;
  return [...document.querySelectorAll('#graph .edge')].filter((edge) =>
    Array.from({ length: 100 }, (_, i) => edge.getPointAtLength(edge.getTotalLength() * i / 100))
      .some((point) => boxes.some((box) => isInside(point, box)))).length;
}"""


OVERLAPPING = """() => {
  const parts = document.querySelectorAll('header, main > details, #tools, nav, #middle, #graph-pane');
  const boxes = [...parts].map((node) => [node.id || node.tagName, node.getBoundingClientRect()]);
  const meet = (a, b) => a.left < b.right - 1 && b.left < a.right - 1 && a.top < b.bottom - 1 && b.top < a.bottom - 1;
  return boxes.flatMap(([name, a], at) =>
    boxes.slice(at + 1).filter(([, b]) => meet(a, b)).map(([other]) => [name, other]));
}"""


@pytest.mark.parametrize("make_scene", SCENES)
def test_the_verdict_and_the_evidence_show_at_every_width(report, write, toolchain, make_scene):
    scene = make_scene(write, toolchain)
    command, *rest = [argument for argument in scene.arguments if argument != "--debug"]
    page = report("test" if command == "review" else command, *rest)
    for width in (390, 1280, 1920):
        page.set_viewport_size({"width": width, "height": 800})
        page.reload()
        if path := picture_path(f"{make_scene.__name__}-{width}.png"):
            page.screenshot(path=path)
        assert scene.verdict in page.locator("#answer").inner_text()
        assert page.locator("#answer").bounding_box()["y"] < 250
        assert re.search(scene.evidence, page.locator("main").inner_text())
        assert (page.evaluate(SPILLING), page.evaluate(OVERLAPPING)) == ([], [])
        assert page.evaluate("document.documentElement.scrollWidth") <= width


@pytest.mark.parametrize("width", [390, 1280, 1920])
def test_the_ir_has_most_of_the_width_and_the_graph_stays(report, width):
    page = report("step", TOUR, "--plant", "drop-release", width=width)
    assert page.locator("#code").bounding_box()["width"] > width / 2
    assert page.locator("#graph svg").is_visible()


def is_in_view(page, selector):
    box = page.locator(selector).first.bounding_box()
    return 0 <= box["y"] <= page.viewport_size["height"] - box["height"]


def test_the_path_is_walked_by_touch_and_the_graph_follows(report):
    page = report("check", SAMPLES / "rename.log", width=390, has_touch=True)
    for _ in range(3):
        page.get_by_role("button", name="walk path").tap()
    assert "RcDec %2" in page.locator(".row.here").inner_text()
    assert page.locator("#graph .current").text_content() == "~bb2"
    assert is_in_view(page, ".row.here") and is_in_view(page, "#status")


@pytest.mark.parametrize("seed", range(3))
def test_no_edge_passes_through_a_block_and_none_is_left_out(report, write, seed):
    chance = random.Random(seed)
    blocks = [f"  bb{at}:\n    Branch %0 ? bb{chance.randrange(14)} : bb{chance.randrange(14)}\n" for at in range(15)]
    page = report("step", write("a.arc", "fn @f(%0: bool [own]) -> () [entry: bb0]\n" + "".join(blocks)))
    assert page.evaluate(THROUGH_BLOCKS) == 0
    assert (page.locator("#graph rect").count(), page.locator("#graph .edge").count()) == (15, 30)
    assert "∅bb14" in page.locator("#graph g").all_text_contents()


def test_links_to_a_removed_row_back_and_an_unknown_function(report):
    page = report("diff", TOUR, "--plant", "drop-release")
    first = page.locator("#titles").inner_text()
    page.locator("#changes p", has_text="release removed").first.click()
    assert "removed=" in page.url
    page.reload()
    assert page.locator(".row.here .removed_row").count() == 1
    page.evaluate("location.hash = '#fn=absent'")
    page.wait_for_selector("#status:has-text('no function @absent')")
    page.go_back()
    page.wait_for_selector(".row.here .removed_row")
    assert page.locator("#titles").inner_text() == first


def test_every_row_can_be_found(report, write):
    body = "; ".join(f"%{at}: int = {at + 5000}" for at in range(900))
    page = report("step", write("a.arc", arc(f"{body}; Return %0")))
    assert page.evaluate("window.find('5899')")
    page.evaluate("getSelection().empty()")
    page.keyboard.press("/")
    page.keyboard.type("5700\n")
    assert "%700" in page.locator(".row.here").text_content()


def test_changes_show_without_scripts(report):
    page = report("test", SAMPLES / "snapshots", "temporary", "--plant", "drop-release", java_script_enabled=False)
    assert "a fault" in page.locator("#answer").inner_text()
    assert re.search(r"- +RcDec %", page.locator("noscript").inner_text())


def test_the_stepper_opens_at_the_pass_that_was_asked_for(report):
    arguments = "step", TOUR, "--plant", "drop-release", "--at", "tail_calls"
    page = report(*arguments)
    assert "tail_calls" in page.locator("#passes .cursor_row").inner_text()
    assert page.evaluate("scrollY") == 0
    titles = report(*arguments, java_script_enabled=False).locator("noscript summary").all_inner_texts()
    assert {title.partition(" at ")[2] for title in titles} == {"tail_calls", "realize_rc_reuse"}
    assert titles[0].endswith("tail_calls")


def test_findings_number_their_ir_as_the_stepper_does(report):
    page = report("check", TOUR, "--plant", "drop-retain")
    number = re.search(
        r"(\d+) \|.*◂ (?:use-after-free|double-free|.*missing)", page.locator("details").first.inner_text()
    )
    page.keyboard.press("w")
    page.evaluate("(row) => reveal(null, row)", int(number[1]) - 1)
    code = re.search(r"%\d+.*?(?=  ◂)", number[0])[0]
    assert code in page.locator(".row.here").text_content()


def test_every_leaked_object_is_marked_and_comes_first(report, write):
    source = write("many.ori", LEAKS_IN_A_LOOP)
    page = report("dual", source, "--plant", "drop-release")
    leaked = int(re.search(r"(\d+) objects leaked", page.locator("main").inner_text())[1])
    assert page.locator("#heap .life.fault").count() == leaked > 1
    assert "fault" in page.locator("#heap .life").first.get_attribute("class")


def test_a_wrong_result_opens_where_the_run_parts(report, write):
    page = report("dual", write("parcels.ori", PARCELS), "--plant", "swap-branch")
    assert "as before the pass" in page.locator("#answer").inner_text()
    assert re.search(r"Branch.*as before the pass", page.locator(".row.here").inner_text(), re.DOTALL)


def test_with_no_fault_it_opens_on_a_copy_in_a_loop(report, write):
    page = report("step", write("a.ori", COPIES))
    assert "but a copy in @often" in page.locator("#answer").inner_text()
    assert "@push" in page.locator(".row.here").text_content()


def test_with_nothing_to_tell_it_opens_on_the_first_function_with_rc_ops(report, write):
    source = "@pick (a: bool) -> int = if a then 1 else 2;\n@main () -> void = print(msg: `{pick(a: true)} of them`);"
    assert "RcDec" in report("step", write("a.ori", source)).locator("#code").text_content()


@pytest.mark.parametrize("make_scene", [step, leak, wrong_result, review])
def test_with_scripts_off_each_link_leads_to_its_function_and_pass(report, write, toolchain, make_scene):
    command, *rest = make_scene(write, toolchain).arguments
    page = report("test" if command == "review" else command, *rest, java_script_enabled=False)
    targets = set(page.eval_on_selector_all("a[id]", "(all) => all.map((a) => `#${a.id}`)"))
    links = page.eval_on_selector_all("a[href]", "(all) => all.map((a) => a.getAttribute('href'))")
    assert links and set(links) <= targets
    place = parse_qs(links[0][1:])
    page.locator("a[href]").first.click()
    assert page.locator(":target ~ details summary").first.inner_text() == f"@{place['fn'][0]} at {place['pass'][0]}"


def test_an_event_of_a_leaked_object_leads_to_its_row(report):
    page = report("dual", TOUR, "--plant", "drop-release")
    life = page.locator(".life.fault").first
    life.get_by_role("link").first.click()
    row = re.search(r"row (\d+)", life.inner_text())[1]
    assert page.locator(".row.here .gutter").last.get_attribute("data-text").split()[0] == row
    assert "realize_annotations" in page.locator("#titles").inner_text()


def test_a_census_is_a_table_that_sorts_and_goes_back_to_its_causes(report, write):
    for name, padding in (("b", 0), ("c", 10), ("a", 2)):
        corpus = write(f"corpus/{name}.ori", PARCELS + "// more\n" * padding).parent
    page = report("census", corpus, "--engine", "builtin", "--plant", "drop-release")

    def order_after(title):
        page.get_by_role("button", name=title, exact=True).click()
        return "".join(name[0] for name in page.locator("tr:not(.cause) td:nth-child(2)").all_inner_texts())

    assert [order_after(title) for title in ("case", "case", "lines")] == ["abc", "cba", "bac"]
    assert page.locator(".cause").count() == 0
    assert (order_after("cause"), page.locator(".cause").count()) == ("bac", 1)
    assert "realize_rc_reuse" in page.locator("tbody tr").last.inner_text()


def test_a_test_report_shows_a_diff_at_once_and_marks_what_adds_a_fault(report, write, toolchain):
    _, *rest = review(write, toolchain).arguments
    page = report("test", *rest, width=1280)
    assert is_in_view(page, ".row.here")
    listed = page.locator("details", has_text="Snapshots").last.inner_text()
    assert "✗ fault" in listed and "differ only by" in listed


def test_a_diff_says_its_first_change(report, write):
    old, new = (write(f"{mark}.arc", arc("Return %0", f"%0: int [{mark}]", "int")) for mark in ("own", "borrow"))
    assert "borrow" in report("diff", old, new).locator("#answer").inner_text()


def test_with_no_fault_its_button_goes_to_a_copy(report, write):
    page = report("step", write("a.ori", "@main () -> int = { let a = [1]; let b = a.push(2); a.len() + b.len() }"))
    page.get_by_role("button", name="fault").click()
    assert "@push" in page.locator(".row.here").inner_text()
    assert page.locator("#changes p").first.inner_text().startswith("◇ copy")
