"""The site that kedro-viz builds, in a browser that may reach only loopback."""

import shutil
import subprocess
import sys
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest
from playwright.sync_api import expect, sync_playwright

from carpal.project import STAGES

pytestmark = [pytest.mark.slow, pytest.mark.skipif(not shutil.which("chromium"), reason="chromium is not on the PATH")]


@pytest.fixture
def site(clone):
    subprocess.run([sys.executable, "-m", "kedro", "viz", "build"], cwd=clone, check=True)
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=clone / "build")) as server:
        Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


def test_the_graph_shows_every_pipeline_in_layers(site):
    with sync_playwright() as playwright:
        no_names = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        page = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=[no_names]).new_page()
        page.route(lambda url: not url.startswith(site), lambda route: route.abort())
        page.goto(site)
        boxes = page.locator(".pipeline-node--modularPipeline .pipeline-node__text")
        expect(boxes).to_have_count(len(STAGES), timeout=120_000)
        assert set(boxes.all_text_contents()) == set(STAGES)
        assert set(STAGES) <= set(page.locator(".pipeline-list .menu-option").all_text_contents())
        assert {"cohorts", "models", "deliverables"} <= set(page.locator(".pipeline-layer-name").all_text_contents())
