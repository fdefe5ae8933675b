"""The page of -XX:Report, in Chromium."""
import os
import shlex
import shutil
from collections.abc import Iterator
from pathlib import Path

import pytest
from conftest import CLASSES, EAGER, ODD_NAME, read_events, run_javac, run_shapes, run_tool
from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.remote.webelement import WebElement
from selenium.webdriver.support.select import Select
from selenium.webdriver.support.wait import WebDriverWait

Browser = webdriver.Chrome


@pytest.fixture(scope="module")
def browser() -> Iterator[Browser]:
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium") or "chromium"
    for flag in ["headless", "disable-gpu", "disable-quic", "no-first-run", "disable-background-networking",
                 "disable-component-update", "disable-sync", "disable-dev-shm-usage", "window-size=1280,940",
                 "host-resolver-rules=MAP * ~NOTFOUND", *(["no-sandbox"] if os.geteuid() == 0 else [])]:
        options.add_argument(f"--{flag}")
    with webdriver.Chrome(service=Service(shutil.which("chromedriver") or "chromedriver"), options=options) as driver:
        yield driver


@pytest.fixture(autouse=True)
def no_script_fails(browser: Browser) -> Iterator[None]:
    yield
    assert browser.get_log("browser") == []


@pytest.fixture(scope="module")
def javac(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """A folder with the report and the event log of one run."""
    folder = tmp_path_factory.mktemp("javac")
    run_javac(folder, "-Xbatch", "-XX:CompileThresholdScaling=0.5", f"-XX:Report={folder}/report.html",
              f"-XX:EventLog={folder}/log")
    return folder


@pytest.fixture(scope="module")
def shapes(tmp_path_factory: pytest.TempPathFactory, answer: str) -> Path:
    folder = tmp_path_factory.mktemp("shapes")
    assert run_shapes(*EAGER, "-XX:PrintFilter=Shapes::measure", f"-XX:Report={folder}/report.html").stdout == answer
    return folder


def open_page(browser: Browser, folder: Path, address: str = "") -> None:
    browser.get("about:blank")
    browser.get(f"{(folder / 'report.html').as_uri()}#{address}")


def open_report(browser: Browser, folder: Path, program: str, *flags: str, address: str = "") -> None:
    run_tool("moka", *flags, f"-XX:Report={folder}/report.html", "-cp", CLASSES, program, 10_000)
    open_page(browser, folder, address)


def find(browser: Browser, selector: str) -> list[WebElement]:
    return browser.find_elements(By.CSS_SELECTOR, selector)


def texts(browser: Browser, selector: str) -> list[str]:
    script = "return [...document.querySelectorAll(arguments[0])].map((node) => node.textContent)"
    return list(browser.execute_script(script, selector))


def settle(browser: Browser) -> None:
    """Waits until the page has followed its address, and has been drawn."""
    browser.execute_async_script("setTimeout(() => requestAnimationFrame(() => setTimeout(arguments[0])))")


def click(browser: Browser, selector: str, text: str = "") -> None:
    browser.execute_script("""
        [...document.querySelectorAll(arguments[0])].find((node) => node.textContent.includes(arguments[1]))
            .dispatchEvent(new MouseEvent('click', {bubbles: true}))""", selector, text)
    settle(browser)


def press(browser: Browser, *keys: str) -> None:
    ActionChains(browser).send_keys(*keys).perform()
    settle(browser)


def tab_to(browser: Browser, selector: str, text: str = "") -> None:
    for _ in range(60):
        press(browser, Keys.TAB)
        if browser.execute_script("const node = document.activeElement;"
                                  "return node.matches(arguments[0]) && node.textContent.includes(arguments[1])",
                                  selector, text):
            return
    pytest.fail(f"Tab does not reach {selector} {text}")


def open_method(browser: Browser, words: str) -> None:
    click(browser, "#views a", "Methods")
    find(browser, "#search")[0].send_keys(words)
    assert len(find(browser, "#methods a")) == 1
    click(browser, "#methods a")


def step_to(browser: Browser, name: str) -> None:
    index = next(index for index, title in enumerate(texts(browser, "#pass option")) if name in title)
    Select(find(browser, "#pass")[0]).select_by_index(index)


def column(browser: Browser, number: int) -> list[str]:
    return texts(browser, f"#finding td:nth-child({number})")


def milliseconds(text: str) -> float:
    number, unit = text.split()
    return float(number) * {"ms": 1, "s": 1000}[unit]


def test_the_figures_are_those_of_the_event_log(browser: Browser, javac: Path) -> None:
    events = read_events(javac / "log")
    kinds = ("compilation", "trap", "collection")
    compiled, traps, pauses = ([it for it in events if it["event"] == kind] for kind in kinds)
    open_page(browser, javac)
    figures = texts(browser, "#figures div")
    assert figures[1] == f"{len(compiled):,}compilations"
    assert figures[2] == f"{sum(it['event'] == 'deoptimization' for it in events):,}deoptimisations"
    assert f"in {len(pauses)} pause" in figures[3]

    click(browser, "#views a", "Problems")
    click(browser, "#finding > div > button")
    assert sum(int(times) for times, cause in zip(column(browser, 1), column(browser, 3)) if "(" in cause) == len(traps)
    for tab, listed in [("Longest pauses", pauses), ("Longest compilations", compiled)]:
        click(browser, "#finding-tabs a", tab)
        longest = max(listed, key=lambda it: it["duration_ms"])
        assert milliseconds(column(browser, 1)[0]) == pytest.approx(longest["duration_ms"], rel=0.051, abs=0.01)
    click(browser, "#finding tbody tr")
    assert texts(browser, "#method-name")[0].startswith(longest["method"])
    assert texts(browser, "#compilations [aria-current]")[0].startswith(f"#{longest['id']} ")


def test_the_flame_graph_and_the_tree_hold_every_sample(browser: Browser, javac: Path) -> None:
    open_page(browser, javac)
    assert browser.execute_script("return stacks[0].total === totalSamples && totalSamples > 100")
    assert "jit::optimize" in texts(browser, "#flames a")
    click(browser, "#flames a", "JavaCompiler.compile")
    assert "width: 100%" in find(browser, "#flames [data-node]")[0].get_attribute("style")
    click(browser, "#finding p a", "Open its code")
    assert texts(browser, "#method-name")[0].startswith("com.sun.tools.javac.main.JavaCompiler::compile")
    open_page(browser, javac, "tab=tree")
    assert any("Main.main(String[])" in text for text in texts(browser, "#tree summary"))


def test_the_hot_loop_and_its_allocation_come_first(browser: Browser, tmp_path: Path) -> None:
    open_report(browser, tmp_path, "Route", "-Xbatch", address="tab=hottest")
    assert column(browser, 1)[0].startswith("Route")
    click(browser, "#views a", "Allocations")
    size, _, site, name, fate, reason = texts(browser, "#finding tbody tr:first-child td")
    assert float(size.split()[0]) * 2**20 == pytest.approx(1000 * 200 * 1000 * 16, rel=0.05)
    assert (site, name) == ("Route$Point.step(int), line 7", "Route$Point")
    assert (fate, reason) == ("heap", "stored in Route.lastSeen")
    click(browser, "#finding tbody tr")
    assert "new Route$Point" in texts(browser, "#bytecode .chosen")[0]


def test_calls_and_loops_give_their_reasons(browser: Browser, tmp_path: Path) -> None:
    open_report(browser, tmp_path, "Loops", "-Xbatch", "-XX:CompileCommand=dontinline,Loops::*",
                address="view=problems")
    click(browser, "#finding-tabs a", "Calls not inlined")
    rows = texts(browser, "#finding tbody tr")
    assert any("Loops." in row and "forbidden by a CompileCommand" in row for row in rows)
    click(browser, "#finding-tabs a", "Loops not vectorised")
    assert not any(text.startswith("Loops.add") for text in column(browser, 2))
    click(browser, "#finding tbody tr", "floating-point")
    assert texts(browser, "#method-name")[0].startswith("Loops::total") and texts(browser, "#bytecode .chosen")


def test_a_table_keeps_its_order_in_the_address(browser: Browser, javac: Path) -> None:
    open_page(browser, javac, "view=problems&tab=compilations")
    click(browser, "#finding th button", "Bytecode")
    browser.refresh()
    sizes = [int(text.replace(",", "")) for text in column(browser, 4)]
    assert sizes == sorted(sizes, reverse=True)
    assert sizes[0] == max(event.get("bytecode_bytes", 0) for event in read_events(javac / "log"))


def test_a_method_shows_its_decisions_and_linked_code(browser: Browser, shapes: Path) -> None:
    open_page(browser, shapes)
    open_method(browser, "shapes meas")
    click(browser, "#compilations a", "level 4")

    click(browser, "#tabs a", "Deoptimisations")
    assert any("line 17" in row and "Unreached" in row for row in texts(browser, "#table-view tbody tr"))
    click(browser, "#tabs a", "Allocations")
    assert any("line 14" in row and "scalar" in row for row in texts(browser, "#table-view tbody tr"))
    assert any("Shapes$Strip" in row and "heap" in row for row in texts(browser, "#table-view tbody tr"))
    click(browser, "#tabs a", "Inlining")
    click(browser, "#table-view tbody tr", "Shapes$Square.area")
    assert "invokeinterface Shapes$Shape.area" in texts(browser, "#bytecode .chosen")[0]

    click(browser, "#bytecode .row", "imul")
    assert "Shapes$Square.area, line 8, inlined into Shapes.measure, line 16" in texts(browser, "#position")[0]
    for pane, instruction in [("ir", "= Mul i32"), ("llvm", "= mul "), ("assembly", "imul")]:
        assert any(instruction in row for row in texts(browser, f"#{pane} .chosen")), pane

    click(browser, "#tabs a", "Control flow")
    assert len(find(browser, "#flow g")) > 5
    click(browser, "#flow g", "Return")
    assert "Return" in texts(browser, "#flow g.chosen")[0]


def test_a_view_survives_a_reload_and_back_undoes_a_step(browser: Browser, shapes: Path) -> None:
    def view() -> list[list[str]]:
        parts = ("#views [aria-current], main [aria-current]", "#ir-title", "#position", "#methods a")
        return [texts(browser, part) for part in parts]

    open_page(browser, shapes)
    open_method(browser, "Shapes.measure")
    step_to(browser, "escape")
    click(browser, "#bytecode .row", "imul")
    chosen = view()
    browser.refresh()
    assert view() == chosen
    click(browser, "#tabs a", "Inlining")
    browser.back()
    settle(browser)
    assert view() == chosen


def test_the_keyboard_opens_everything(browser: Browser, shapes: Path) -> None:
    open_page(browser, shapes)
    tab_to(browser, "#timeline")
    press(browser, Keys.UP, Keys.UP)
    assert "installed at" in texts(browser, "#tooltip")[0]
    press(browser, Keys.ENTER)
    assert "level 4" in texts(browser, "#compilations [aria-current]")[0]
    tab_to(browser, "#search")
    press(browser, "Shapes.measure")
    tab_to(browser, "#methods a")
    press(browser, Keys.ENTER)
    tab_to(browser, "#tabs a", "Allocations")
    press(browser, Keys.ENTER)
    tab_to(browser, "td a", "line 14")
    press(browser, Keys.ENTER)
    assert "new Shapes$Square" in texts(browser, "#bytecode .chosen")[0]
    tab_to(browser, "#bytecode")
    press(browser, Keys.DOWN)
    assert "dup" in texts(browser, "#bytecode .chosen")[0]
    click(browser, "#tabs a", "Control flow")
    tab_to(browser, "#flow")
    press(browser, Keys.HOME, Keys.DOWN)
    assert texts(browser, "#flow g.chosen")[0].startswith("b1 ")


def test_passes_show_what_they_moved_and_where_they_removed(browser: Browser, tmp_path: Path) -> None:
    def block_of(words: str) -> int:
        rows = texts(browser, "#ir .row")
        index = next(index for index, row in enumerate(rows) if words in row)
        return sum(row.startswith("b") for row in rows[:index])

    open_report(browser, tmp_path, "Route", "-Xbatch", "-XX:PrintFilter=Route::walk", address="view=method")
    step_to(browser, "escape")
    assert "New ref class=Route$Point" in texts(browser, "#ir .removed")[0]
    find(browser, "#previous-pass")[0].click()
    before = block_of("New ref class=Route$Point")
    find(browser, "#next-pass")[0].click()
    assert block_of("New ref class=Route$Point") == before

    open_report(browser, tmp_path, "Loops", "-Xbatch", "-XX:PrintFilter=Loops::add", address="view=method")
    step_to(browser, "hoist")
    assert any("Load" in row for row in texts(browser, "#ir .moved"))


def test_search_takes_a_dot_and_tells_overloads_apart(browser: Browser, javac: Path) -> None:
    open_page(browser, javac, "view=method")
    browser.execute_script("byId('methods').scrollTop = 2000")
    find(browser, "#search")[0].send_keys("StringBuilder.append")
    found = texts(browser, "#methods a")
    assert any("append(char)" in text for text in found) and any("append(String)" in text for text in found)
    assert browser.execute_script("return byId('methods').scrollTop") == 0


def test_the_timeline_zooms_and_shows_the_longest(browser: Browser, javac: Path) -> None:
    def span() -> float:
        return float(browser.execute_script("return timeline.to - timeline.from"))

    open_page(browser, javac)
    whole, canvas = span(), find(browser, "#timeline")[0]
    heights = browser.execute_script("return timeline.lanes[2].items.map((item) => timeline.boxOf(item, 2)[3])")
    assert max(heights) > 4 * sorted(heights)[len(heights) // 2]
    ActionChains(browser).drag_and_drop(find(browser, "#lanes div")[0], find(browser, "#lanes div")[3]).perform()
    assert span() == whole
    ActionChains(browser).move_to_element(canvas).click_and_hold().move_by_offset(-100, 0).release().perform()
    assert span() < whole / 5
    ActionChains(browser).move_to_element_with_offset(canvas, 0, -35).double_click().pause(0.5).perform()
    assert span() == whole and texts(browser, "#views [aria-current]") == ["CPU time"]

    picture = "return byId('timeline').toDataURL()"
    light = browser.execute_script(picture)
    dark = {"name": "prefers-color-scheme", "value": "dark"}
    browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": [dark]})
    WebDriverWait(browser, 20).until(lambda _: browser.execute_script(picture) != light)
    browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": []})


def test_large_code_can_be_seen_whole_and_searched(browser: Browser, javac: Path) -> None:
    open_page(browser, javac)
    largest = browser.execute_script("return shownCompilations.filter((it) => it.hasDump)"
                                     ".sort((a, b) => b.code_bytes - a.code_bytes)[0].id")
    open_page(browser, javac, f"view=method&code={largest}&tab=flow")
    overflows = "return byId('flow').scrollHeight > byId('flow').clientHeight + 2"
    assert browser.execute_script(overflows)
    find(browser, "#zoom-fit")[0].click()
    assert not browser.execute_script(overflows)

    click(browser, "#tabs a", "Code")
    lines = browser.execute_script("return methodView.code.dump.assembly.length")
    assert len(texts(browser, "#assembly .row")) == lines
    browser.execute_script("getSelection().selectAllChildren(byId('ir').querySelector('.row'))")
    browser.execute_script("byId('ir').scrollTop = 9000")
    settle(browser)
    assert browser.execute_script("return getSelection().getRangeAt(0).toString()").startswith("b0")
    assert browser.execute_script("return document.documentElement.scrollWidth <= innerWidth")


def test_the_suggested_filter_survives_a_shell(browser: Browser, shapes: Path) -> None:
    open_page(browser, shapes)
    open_method(browser, "Square.area")
    suggestion = texts(browser, "#table-view code")[0]
    assert suggestion == shlex.quote("-XX:PrintFilter=Shapes$Square::area")


def test_names_stay_text(browser: Browser, tmp_path: Path) -> None:
    open_report(browser, tmp_path, "Shapes", *EAGER, "-XX:PrintFilter=<img*\U0001f600*", "-Dnote=</script><img src=x>",
                "-XX:CompileCommand=dontinline,*::a*")
    open_method(browser, "onerror &lt")
    assert texts(browser, "#method-name")[0].startswith(ODD_NAME)
    assert any("</script><script>window.hacked=1</script>" in row for row in texts(browser, "#bytecode .row"))
    assert "</script><img src=x>" in texts(browser, "#command")[0]
    for view in texts(browser, "#views a"):
        click(browser, "#views a", view)
        tabs = "#tabs a" if "Methods" in view else "#finding-tabs a"
        for tab in texts(browser, tabs):
            click(browser, tabs, tab)
            assert find(browser, "img") == []
    assert browser.execute_script("return window.hacked") is None


def test_a_run_without_compilers_and_a_wrong_address_have_a_page(browser: Browser, tmp_path: Path) -> None:
    open_report(browser, tmp_path, "Shapes", "-Xint",
                address="view=method&code=7&method=-1&tab=__proto__&range=x&sort=99")
    assert "no compiled code" in texts(browser, "#table-view")[0]
    assert "pause" in texts(browser, "#figures")[0]
