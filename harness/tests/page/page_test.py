"""The HTML report in a real browser. Usage: page_test.py BUILD, from the top of the tree."""

import json
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from typing import Any

from browser import SHIFT, Browser

WAKECHECK = Path(sys.argv.pop(1), "wakecheck")
FOLDER = tempfile.TemporaryDirectory()
SCRATCH = Path(FOLDER.name)
HOSTILE = "</script><!--<script><img src=x onerror=\"document.title='run'\">&amp; ' \\"
CURRENT = ".timeline:focus [aria-current] .text"

# The least contrast between any text and what lies behind it, as WCAG 2 defines it.
LEAST_CONTRAST = """{
    const light = (colour) => colour.match(/\\d+/g).slice(0, 3)
        .map((part) => part <= 10 ? part / 3294 : ((part / 255 + 0.055) / 1.055) ** 2.4)
        .reduce((sum, part, at) => sum + part * [0.2126, 0.7152, 0.0722][at], 0.05);
    const behind = (each) => getComputedStyle(each).backgroundColor.startsWith("rgba")
        ? behind(each.parentElement) : getComputedStyle(each).backgroundColor;
    Math.min(...[...document.querySelectorAll("body *")].filter((each) => each.innerText)
        .map((each) => light(getComputedStyle(each).color) / light(behind(each)))
        .map((ratio) => Math.max(ratio, 1 / ratio)));
}"""


def draw(name: str, command: str, *arguments: str) -> tuple[Path, list[Any]]:
    page = SCRATCH / f"{name}.html"
    words = [str(WAKECHECK), command, "--html", str(page), "--format", "json", *arguments]
    report = subprocess.run(words, stdout=subprocess.PIPE, check=False).stdout
    return page, json.loads(report)["results"]


def draw_made_up(name: str, results: list[dict[str, Any]]) -> Path:
    blank = {"reason": "", "depth": 1, "points": 9, "schedules": 9, "runs": 1, "failing": []}
    whole = [{**blank, "verdict": "pass", "findings": [], **result} for result in results]
    shard = SCRATCH / f"{name}.json"
    shard.write_text(json.dumps({"format": 1, "shard": {"index": 1, "count": 1}, "results": whole}))
    return draw(name, "merge", str(shard))[0]


class PageTest(unittest.TestCase):
    browser: Browser
    page: Path
    results: list[Any]

    @classmethod
    def setUpClass(cls) -> None:
        cls.addClassCleanup(FOLDER.cleanup)
        cls.browser = Browser(SCRATCH / "profile")
        cls.addClassCleanup(cls.browser.close)
        loops = ["signalfd", "broken/late-drain"]
        scenarios = ["--scenario", "second-signal", "--scenario", "idle-signal"]
        cls.page, cls.results = draw("run", "run", *loops, *scenarios)

    def setUp(self) -> None:
        self.browser.open(self.page)
        self.finding = self.results[2]["findings"][0]

    def tearDown(self) -> None:
        self.assertEqual(self.browser.seen("Runtime.exceptionThrown"), [])
        self.assertEqual(self.browser.seen("Log.entryAdded"), [])
        self.assertEqual(len(self.browser.seen("Network.requestWillBeSent")), 1)

    def test_opens_at_the_first_failure_with_its_window(self) -> None:
        shaded = self.browser.texts(".window code")
        self.assertEqual(self.browser.texts("td button"), ["✓", "✕", "✓", "✕"])
        self.assertEqual(shaded[0].strip(), self.finding["window"]["after"]["source"])
        self.assertEqual(shaded[-1].strip(), self.finding["window"]["before"]["source"])
        self.assertGreater(len(self.browser.texts(".line")), len(shaded))
        self.assertEqual(len(self.browser.texts(".strip span")), len(self.results[2]["failing"]))
        self.assertEqual(self.browser.texts(CURRENT), ["SIGUSR1 arrives"])

    def test_keys_step_through_every_row_and_its_state(self) -> None:
        self.browser.press("Home", "ArrowUp")
        for row in self.finding["timeline"]:
            text = "lost-wakeup" if row["role"] == "fault" else row["text"]
            state = [", ".join(row[name]) or "none" for name in ("mask", "pending", "owed")]
            self.assertEqual(self.browser.texts(CURRENT), [text])
            self.assertEqual(self.browser.texts(".timeline:focus dd"), state)
            self.browser.press("ArrowDown")
        self.browser.press("n")
        self.assertEqual(self.browser.texts(CURRENT), ["SIGUSR1 arrives"])

    def test_passing_runs_go_side_by_side_by_keyboard(self) -> None:
        self.browser.press("Escape", "ArrowLeft", "Enter", "End")
        self.assertEqual(self.browser.texts(CURRENT), [self.results[0]["timeline"][-1]["text"]])
        self.browser.press("Escape", "ArrowDown")
        self.browser.press("Enter", modifiers=SHIFT)
        self.assertEqual(self.browser.texts("h2 small"), ["second-signal", "idle-signal"])
        self.browser.press("ArrowUp", "ArrowUp", "Enter", "ArrowRight")
        self.assertEqual(self.browser.texts("article:focus-within small"), ["idle-signal"])

    def test_text_is_legible_in_light_and_dark(self) -> None:
        self.assertGreaterEqual(self.browser.evaluate(LEAST_CONTRAST), 4.5)
        self.browser.open(self.page, "dark")
        self.assertEqual(self.browser.evaluate("document.documentElement.className"), "dark")
        self.assertGreaterEqual(self.browser.evaluate(LEAST_CONTRAST), 4.5)

    def test_replay_draws_its_run(self) -> None:
        self.browser.open(draw("replay", "replay", self.finding["replay"])[0])
        self.assertEqual(self.browser.texts(".finding .fault .text"), ["lost-wakeup"])

    def test_hostile_text_stays_text(self) -> None:
        source = SCRATCH / "<b>.c"
        source.write_bytes(f"/* {HOSTILE} \x1b */\r\n{HOSTILE}\r\n".encode() + b"\xff")
        place = {"file": str(source), "line": 2, "source": HOSTILE}
        row = {"lane": HOSTILE, "text": HOSTILE, "role": HOSTILE, "owed": [HOSTILE]}
        words = dict.fromkeys(["kind", "message", "replay"], HOSTILE)
        window = {"event": HOSTILE, "after": place, "before": place}
        finding = {**place, **words, "window": window, "timeline": [row]}
        names = dict.fromkeys(["loop", "scenario", "reason"], HOSTILE)
        self.browser.open(draw_made_up("hostile", [{**names, "findings": [finding]}]))

        for selector in ("h2 small", ".kind", ".text", ".lanes", ".owed dd", ".window code"):
            self.assertEqual(self.browser.texts(selector), [HOSTILE])
        self.assertIn(f"/* {HOSTILE} \\x1b */", self.browser.texts(".line code"))
        self.assertEqual(self.browser.texts("img"), [])
        self.assertEqual(self.browser.texts("title"), ["wakecheck merge"])

    def test_a_large_matrix_can_be_cut_to_its_problems(self) -> None:
        results: list[dict[str, Any]] = [
            {"loop": f"loop-{loop}", "scenario": f"scenario-{scenario}"}
            for loop in range(88)
            for scenario in range(100)
        ]
        results[-1]["findings"] = [{"kind": "crash"}]
        self.browser.open(draw_made_up("large", results))
        self.assertEqual(len(self.browser.texts("td button")), 8800)
        self.browser.evaluate("document.querySelectorAll('input')[1].click()")
        self.assertEqual(self.browser.texts("nav button"), ["loop-87", "scenario-99", "✕"])


if __name__ == "__main__":
    unittest.main()
