"""The page of -XX:Report, in Chromium."""
import os
import shutil
from collections.abc import Iterator
from pathlib import Path

import pytest
from conftest import EAGER, ODD_NAME, run_shapes
from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.remote.webelement import WebElement
from selenium.webdriver.support.select import Select

Browser = webdriver.Chrome


@pytest.fixture(scope="module")
def browser() -> Iterator[Browser]:
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium") or "chromium"
    for flag in ["headless", "disable-gpu", "disable-quic", "no-first-run", "disable-background-networking",
                 "disable-component-update", "disable-sync", "disable-dev-shm-usage", "window-size=1600,1400",
                 "host-resolver-rules=MAP * ~NOTFOUND", *(["no-sandbox"] if os.geteuid() == 0 else [])]:
        options.add_argument(f"--{flag}")
    with webdriver.Chrome(service=Service(shutil.which("chromedriver") or "chromedriver"), options=options) as driver:
        yield driver


@pytest.fixture(autouse=True)
def no_script_fails(browser: Browser) -> Iterator[None]:
    yield
    assert browser.get_log("browser") == []


def open_report(browser: Browser, folder: Path, *flags: str) -> str:
    output = run_shapes(*flags, f"-XX:Report={folder}/report.html").stdout
    browser.get((folder / "report.html").as_uri())
    return output


def find(browser: Browser, selector: str) -> list[WebElement]:
    return browser.find_elements(By.CSS_SELECTOR, selector)


def texts(browser: Browser, selector: str) -> list[str]:
    script = "return [...document.querySelectorAll(arguments[0])].map((node) => node.textContent)"
    return list(browser.execute_script(script, selector))


def click(browser: Browser, selector: str, text: str) -> None:
    """In one step, as a list makes its rows anew whenever it scrolls."""
    browser.execute_script("""
        [...document.querySelectorAll(arguments[0])].find((node) => node.textContent.includes(arguments[1]))
            .dispatchEvent(new MouseEvent('click', {bubbles: true}))""", selector, text)


def open_method(browser: Browser, words: str) -> None:
    find(browser, "#search")[0].send_keys(words)
    assert len(find(browser, "#methods .row")) == 1
    click(browser, "#methods .row", "")


def test_a_method_shows_its_decisions_and_linked_code(browser: Browser, tmp_path: Path, answer: str) -> None:
    assert open_report(browser, tmp_path, *EAGER, "-XX:PrintFilter=Shapes::measure") == answer
    open_method(browser, "shapes meas")
    click(browser, "#compilations button", "level 4")

    click(browser, "#tabs button", "Deoptimisations")
    assert any("line 17" in row and "Unreached" in row for row in texts(browser, "tbody tr"))
    click(browser, "#tabs button", "Allocations")
    assert any("line 14" in row and "scalar" in row for row in texts(browser, "tbody tr"))
    assert any("Shapes$Strip" in row and "heap" in row for row in texts(browser, "tbody tr"))
    click(browser, "#tabs button", "Inlining")
    click(browser, "tbody tr", "Shapes$Square::area")
    assert "invokeinterface Shapes$Shape.area" in texts(browser, "#bytecode .chosen")[0]

    click(browser, "#bytecode .row", "imul")
    assert "Shapes$Square::area, line 8, inlined into Shapes::measure, line 16" in texts(browser, "#position")[0]
    for pane, instruction in [("ir", "= Mul i32"), ("llvm", "= mul "), ("assembly", "imul")]:
        assert any(instruction in row for row in texts(browser, f"#{pane} .chosen")), pane

    click(browser, "#tabs button", "Allocations")
    click(browser, "tbody tr", "scalar")
    passes = Select(find(browser, "#pass")[0])
    passes.select_by_index(next(index for index, name in enumerate(texts(browser, "#pass option")) if "escape" in name))
    assert any("New ref class=Shapes$Square" in row for row in texts(browser, "#ir .removed"))

    click(browser, "#tabs button", "Control flow")
    assert len(find(browser, "#flow g")) > 5
    click(browser, "#flow g", "Return")
    assert any("Return" in row for row in texts(browser, "#ir .row"))


def test_without_a_filter_hot_methods_have_dumps(browser: Browser, tmp_path: Path) -> None:
    open_report(browser, tmp_path, "-Xbatch")
    assert find(browser, "#dump-view")[0].is_displayed()
    assert len(find(browser, "#assembly .row")) > 0
    assert 0 < len(find(browser, "#methods .row")) < 40
    pause = browser.execute_script("""
        const pause = timeline.lanes.at(-1).items.at(-1);
        const pointer = {offsetX: timeline.xOf(pause.ms), offsetY: 5.5 * Timeline.LANE_HEIGHT};
        return Timeline.describe(timeline.itemAt(pointer))""")
    assert pause.startswith("full collection")


def test_names_stay_text(browser: Browser, tmp_path: Path) -> None:
    open_report(browser, tmp_path, *EAGER, "-XX:PrintFilter=<img*\U0001f600*", "-Dnote=</script><img src=x>",
                "-XX:CompileCommand=dontinline,*::a*")
    open_method(browser, "onerror &lt")
    assert texts(browser, "#method-name")[0].startswith(ODD_NAME)
    assert any("</script><script>window.hacked=1</script>" in row for row in texts(browser, "#bytecode .row"))
    assert "</script><img src=x>" in texts(browser, "#command")[0]
    for tab in texts(browser, "#tabs button"):
        click(browser, "#tabs button", tab)
        assert find(browser, "img") == []
    assert browser.execute_script("return window.hacked") is None


def test_a_run_without_compilers_has_a_page(browser: Browser, tmp_path: Path) -> None:
    open_report(browser, tmp_path, "-Xint")
    assert texts(browser, "#method") == ["No method was compiled in this run."]
    assert "pause" in texts(browser, "#figures")[0]
