"""How soon does a report of 765 instances and 10 models open in a real browser, and show the answers behind a cell?

It needs `pip install playwright` and `chromium` on the PATH. The instances are BiGGen's; the answers are pieces of
their references and the judge is simulated. The baseline is the same page without the answers.
"""

import asyncio
import json
import random
import re
import shutil
import statistics
import sys
import tempfile
import time
from pathlib import Path

from playwright.sync_api import sync_playwright

from benchmarks.data import SHARED
from rubricsmith.reporting import render_page
from tests.evaluation.benches import configure, grade
from tests.loopback import LoopbackServer

MODELS, LIMIT_SECONDS = 10, 2


def write_pages(folder: Path) -> None:
    chance = random.Random(0)
    with LoopbackServer() as server, configure(folder / "bench", server, judge={"concurrency": 32}) as workspace:
        server.responder = lambda call: grade(int(re.findall(r"worth (\d)", call.last)[-1])).replace("It", "So. " * 100)
        workspace.import_instances(str(SHARED / "biggen" / "sample_responses.json"), license="CC-BY-SA-4.0")
        rows = []
        for instance in workspace.releases.create().instances():
            for model in range(MODELS):
                worth = min(max(round(chance.gauss(2.4 + model / 5, 1)), 1), 5)
                answer = f"{instance.reference_answer}\n<b>Model {model}</b>, worth {worth}"
                human = min(max(round(chance.gauss(worth - 0.4, 0.6)), 1), 5) if chance.random() < 0.06 else None
                rows.append({"id": instance.id, "model": f"model-{model}", "response": answer, "human_score": human})
        (folder / "responses.json").write_text(json.dumps(rows))
        asyncio.run(workspace.evaluate(responses=folder / "responses.json"))
        for name, answers in (("baseline", False), ("report", True)):
            (folder / f"{name}.html").write_text(render_page(workspace.report(answers=answers)), encoding="utf-8")


def measure(folder: Path) -> float:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for name in ("baseline", "report"):
            path, times = folder / f"{name}.html", []
            for _ in range(5):
                page = browser.new_page(offline=True)
                start = time.perf_counter()
                page.goto(path.as_uri())
                page.evaluate("new Promise(requestAnimationFrame)")
                times.append(time.perf_counter() - start)
            print(f"{name}: {path.stat().st_size / 1e6:.1f} MB, opens in {statistics.median(times):.2f} s")
        page.screenshot(path=folder / "page.png")
        start = time.perf_counter()
        page.locator(".heat [data-answers*=capability]").first.click()
        page.locator("dialog summary").first.click()
        page.get_by_text("<b>Model").first.wait_for()
        print(f"Two clicks to an answer: {time.perf_counter() - start:.2f} s")
        page.screenshot(path=folder / "answers.png")
    return statistics.median(times)


def main() -> int:
    with tempfile.TemporaryDirectory() as scratch:
        # Name a folder to keep the pages and two screenshots.
        folder = Path(sys.argv[1] if sys.argv[1:] else scratch).resolve()
        if not (folder / "report.html").exists():
            write_pages(folder)
        return 0 if measure(folder) < LIMIT_SECONDS else 1


if __name__ == "__main__":
    sys.exit(main())
