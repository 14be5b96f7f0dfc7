"""Pages, in Chromium."""

import statistics
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from playwright.sync_api import Page, sync_playwright

from benchmarks.cycles import Figures
from benchmarks.inputs import tweets
from tests.browser.conftest import ONLY_THIS_MACHINE, chromium_path, start_annotating

NETWORK_DELAY_MS = 200
TIME_EACH_ENTER = """() => {
    window.times = [];
    const afterPaint = (then) => requestAnimationFrame(() => setTimeout(then));
    addEventListener('keydown', ({key, timeStamp}) => {
        if (key !== 'Enter') return;
        new MutationObserver((_, observer) => {
            observer.disconnect();
            afterPaint(() => times.push(performance.now() - timeStamp));
        }).observe(document.getElementById('item'), {childList: true});
    }, true);
}"""
PAGE_WEIGHT = (
    "performance.getEntriesByType('resource').filter(each => /(js|css)$/.test(each.name)).map(each => "
    "each.decodedBodySize)"
)


@contextmanager
def open_page() -> Iterator[Page]:
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium_path(playwright), args=ONLY_THIS_MACHINE).new_page()


def measure_annotating(site: Any) -> Figures:
    with open_page() as page:
        start_annotating(page, site.member(site.study("hate-rationale", tweets(10_000)), "reader")["link"])
        yield "JS and CSS of the annotation page, uncompressed", f"{sum(page.evaluate(PAGE_WEIGHT)) / 1000:.0f} kB"
        page.evaluate(TIME_EACH_ENTER)
        tools = page.context.new_cdp_session(page)
        for delay in (0, NETWORK_DELAY_MS):
            tools.send("Network.enable")
            tools.send(
                "Network.emulateNetworkConditions",
                {"offline": False, "latency": delay, "downloadThroughput": -1, "uploadThroughput": -1},
            )
            for _ in range(12):
                page.keyboard.press("0")
                page.wait_for_timeout(400)
                page.keyboard.press("Enter")
            page.wait_for_timeout(400)
            yield (
                f"Enter to next item painted, {delay} ms of network delay",
                f"{statistics.median(page.evaluate('times.splice(0)')):.0f} ms",
            )


def measure_leading(site: Any, slug: str, items: int) -> Figures:
    size = f"{3 * items:,} answers"
    with open_page() as page:
        page.goto(site.member(slug, "lead", "--role", "lead")["link"])
        began = time.perf_counter()
        page.get_by_role("button", name="Join").first.click()
        page.locator(".headline").first.wait_for(timeout=120_000)
        yield f"Dashboard until its report and charts show, {size}", f"{time.perf_counter() - began:.2f} s"
        for name, path in {
            "Dashboard again": "",
            "Items page": "items/",
            "Download answers": "export/answers.jsonl",
            "Download gold": "export/gold.jsonl",
        }.items():
            yield f"{name}, {size}", fetch_time(site, page, f"/studies/{slug}/{path}")


def fetch_time(site: Any, page: Page, path: str) -> str:
    cookies = "; ".join(f"{cookie['name']}={cookie['value']}" for cookie in page.context.cookies())
    times = []
    for _ in range(3):
        began = time.perf_counter()
        site.fetch(path, Cookie=cookies)
        times.append(time.perf_counter() - began)
    return f"{statistics.median(times) * 1000:.0f} ms"
