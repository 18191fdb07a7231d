"""The page in a real browser, against `carpal serve`."""

import re
import shutil
import signal
import socket
import subprocess
import sys
from contextlib import contextmanager

import pandas as pd
import pytest
from playwright.sync_api import Error, expect, sync_playwright

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        try:
            chromium = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
        except Error:
            pytest.skip("There is no browser: put `chromium` on the PATH, or run `playwright install chromium`")
        yield chromium


@contextmanager
def visiting(browser, model, folder):
    """A page that must ask only its own server, which must write and log nothing."""
    command = [sys.executable, "-c", "from carpal.cli import main; main()", "serve", "--model", model, "--port", "0"]
    folder.mkdir()
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as server:
        try:
            address = re.search(r"http://127\.0\.0\.1:\d+/", server.stdout.readline())[0]
            page, asked, errors = browser.new_page(), [], []
            page.on("request", lambda request: asked.append(request.url))
            page.on("pageerror", lambda error: errors.append(error))
            page.goto(address)
            yield page
            assert not errors and all(url.removeprefix("blob:").startswith(address) for url in asked)
            assert page.context.storage_state() == {"cookies": [], "origins": []}
            page.close()
        finally:
            server.send_signal(signal.SIGTERM if sys.platform == "win32" else signal.SIGINT)
        assert server.stdout.read() == "" and not any(folder.iterdir())


def test_a_clinician_grades_a_hand(browser, saved, severity, hand, tmp_path):
    expected = severity.predict_table(pd.DataFrame([hand])).iloc[0]
    with visiting(browser, saved / "severity.carpal", tmp_path / "server") as page:
        expect(page.locator(".simulated")).to_be_visible()
        # By keyboard alone. From "unknown", the arrow key wraps round to the first level.
        for item in severity.dictionary.inputs:
            page.keyboard.press("Tab")
            for _ in range(item.levels.index(hand[item.name]) + 1 if item.levels else 0):
                page.keyboard.press("ArrowRight")
            page.keyboard.type("" if item.levels else str(hand[item.name]))
        page.keyboard.press("Enter")
        shares = [f"{expected[f'p_{level}']:.0%}" for level in severity.classes_]
        expect(page.locator(".levels td:last-child")).to_have_text(shares)
        expect(page.locator("#plausible")).to_have_text(expected["plausible_grades"].replace("|", ", "))
        expect(page.locator("#management")).to_have_text(expected["usual_management"])
        expect(page.locator(".signed tr")).to_have_count(11)

        assert len(re.findall(rb"/Type /Page\b", page.pdf(format="A4"))) == 1
        page.set_viewport_size({"width": 340, "height": 700})
        assert page.evaluate("document.documentElement.scrollWidth") <= 340

        area = page.get_by_label("Cross-sectional area (mm²)")
        for wrong, message in (("900", "must be 2 to 100"), ("<img src=x>", "'<img src=x>': not a number")):
            area.fill(wrong)
            expect(page.locator(".verdict")).to_have_count(0)  # an edit removes the old result
            area.press("Enter")
            expect(page.locator("#answer")).to_contain_text(message)
            expect(area).to_have_attribute("aria-invalid", "true")
            expect(area).to_be_focused()
        area.fill("60")
        area.press("Enter")
        expect(page.locator(".warnings")).to_contain_text("outside the training range")

        page.set_input_files("#file", saved / "diagnosis.csv")
        page.get_by_role("button", name="Download predictions").click()
        expect(page.locator("#batch-status")).to_contain_text("no column for")
        page.set_input_files("#file", saved / "severity.csv")
        with page.expect_download() as download:
            page.get_by_role("button", name="Download predictions").click()
        grades = pd.read_excel(download.value.path(), engine="openpyxl")["grade"]
        assert grades.tolist() == severity.predict_table(saved / "severity.csv")["grade"].tolist()


def test_a_forecast_is_a_curve_with_its_band(browser, saved, tmp_path):
    with visiting(browser, saved / "progression.carpal", tmp_path / "server") as page:
        page.get_by_label("CSA, month 0").fill("15")
        page.get_by_label("CSA, month 1").fill("13,5")
        page.get_by_role("button", name="Forecast").click()
        expect(page.locator("circle.measured")).to_have_count(2)
        expect(page.locator("circle.expected")).to_have_count(2)
        assert page.locator("polygon.band").bounding_box()["height"] > 10
        expect(page.locator(".warnings")).to_contain_text("SSS was never measured")


@pytest.mark.slow
def test_a_diagnosis_is_a_probability_with_reasons(browser, saved, tmp_path):
    with visiting(browser, saved / "diagnosis.carpal", tmp_path / "server") as page:
        page.get_by_label("Distal motor latency").fill("NR")
        page.get_by_role("button", name="Estimate").click()
        expect(page.locator(".verdict")).to_contain_text("probability of CTS")
        expect(page.locator(".signed")).to_contain_text("Distal motor latency absent")


def test_a_port_in_use_gets_a_message(carpal, saved):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = carpal("serve", "--model", saved / "severity.carpal", "--port", taken.getsockname()[1])
    assert done.exit_code == 1 and "Choose another --port" in done.stderr
