"""The HTML report in a real browser. Usage: page_test.py BUILD, from the top of the tree."""

import unittest
from pathlib import Path
from typing import Any

from browser import LAPTOP, PHONE, SHIFT, Browser
from reports import SCRATCH, draw, draw_made_up, draw_unclean, made_up

HOSTILE = "</script><!--<script><img src=x onerror=\"document.title='run'\">&amp; ' \\"
CURRENT = ".timeline:focus-within [aria-current] .text"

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

# Whether the middle of an element is on the screen, with nothing over it.
IS_IN_VIEW = """((element) => {
    const {x, y, width, height} = element.getBoundingClientRect();
    return element.contains(document.elementFromPoint(x + width / 2, y + height / 2));
})(document.querySelector("%s"))"""

# The words of source and timelines that start on one line and end on another.
BROKEN_WORDS = """[...document.querySelectorAll(".line code, .text, .lanes span, .state dd")]
    .flatMap((each) => [...each.textContent.matchAll(/\\w+/g)].filter((word) => {
        const range = new Range();
        range.setStart(each.firstChild, word.index);
        range.setEnd(each.firstChild, word.index + word[0].length);
        return range.getClientRects().length > 1;
    })).map(String)"""


class PageTest(unittest.TestCase):
    browser: Browser
    page: Path
    results: list[Any]

    @classmethod
    def setUpClass(cls) -> None:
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

    def shown(self) -> str:
        return self.browser.texts("main")[0]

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
            self.assertEqual(self.browser.texts(".timeline:focus-within dd"), state)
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
        self.assertNotIn("safe", self.shown())

    def test_hostile_text_stays_text(self) -> None:
        source = SCRATCH / "<b>.c"
        source.write_bytes(f"/* {HOSTILE} \x1b */\r\n{HOSTILE}\r\n".encode() + b"\xff")
        place = {"file": str(source), "line": 2, "source": HOSTILE}
        row = {"lane": HOSTILE, "text": HOSTILE, "role": HOSTILE, "owed": [HOSTILE]}
        words = dict.fromkeys(["kind", "message", "replay"], HOSTILE)
        window = {"event": HOSTILE, "after": place, "before": place}
        finding = {**place, **words, "window": window, "timeline": [row]}
        names = dict.fromkeys(["loop", "scenario", "reason", "version", "summary"], HOSTILE)
        self.browser.open(draw_made_up("hostile", [{**names, "findings": [finding]}]))

        for selector in ("h2 small", ".kind", ".text", ".lanes", ".owed dd", ".window code"):
            self.assertEqual(self.browser.texts(selector), [HOSTILE])
        self.assertIn(f"/* {HOSTILE} \\x1b */", self.browser.texts(".line code"))
        self.assertEqual(self.browser.texts("img"), [])
        title = f"{HOSTILE}, {HOSTILE} – wakecheck merge: {HOSTILE} {HOSTILE}"
        self.assertEqual(self.browser.texts("title"), [title])
        self.browser.navigate("document.querySelector('.kind a').click()")
        self.assertEqual(self.browser.texts(".story, .stale"), [HOSTILE])
        self.browser.navigate("location.hash = 'totals'")
        self.assertEqual(self.browser.texts("main dt"), [f"{HOSTILE} {HOSTILE}", HOSTILE])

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

    def test_a_clean_report_opens_on_its_totals(self) -> None:
        page, results = draw("clean", "run", "pipe", "--scenario", "idle-[sw]*")
        points = sum(result["points"] for result in results)
        self.browser.open(page)
        self.assertIn(f"depth 1, {points:,} points", self.shown())
        self.assertIn("A signal arrives while the loop is idle", self.shown())

    def test_a_name_shows_every_failure(self) -> None:
        results = [made_up("one", f"story-{at}", "crash") for at in range(6)]
        self.browser.open(draw_made_up("six", [*results, made_up("one", "clean")]))
        self.browser.click("[title=one]")
        for result in results:
            self.assertIn(result["scenario"], self.shown())

    def test_a_deep_failure_is_not_called_safe(self) -> None:
        deep = {**made_up("one", "deep", "crash", events=2), "depth": 2}
        for failing in ([], [[1, 2]]):
            self.browser.open(draw_made_up("deep", [{**deep, "failing": failing}]))
            self.assertNotIn("safe", self.shown())

    def test_the_mask_holds_what_is_blocked(self) -> None:
        self.browser.click("td .pass")
        row = self.browser.texts(".text").index("rt_sigprocmask(block) = 0")
        self.browser.click(f"li:nth-child({row + 1})")
        self.assertEqual(self.browser.texts(".mask dd"), ["SIGUSR1"])

        arguments = ["broken/mask-left-blocked", "--scenario", "state-restored"]
        self.browser.open(draw("mask", "run", *arguments)[0])
        self.assertIn("SIGUSR1", self.browser.texts(".mask dd")[0])

    def test_a_library_is_named_with_its_version_and_its_full_mask_is_brief(self) -> None:
        page = draw("full", "run", "libuv", "--scenario", "idle-signal", "--depth", "0")[0]
        self.browser.open(page)
        row = self.browser.texts(".text").index("SIGUSR1: handler starts")
        self.browser.click(f"li:nth-child({row + 1})")
        self.assertEqual(self.browser.texts(".mask dd"), ["all"])
        self.assertRegex(self.browser.texts("title")[0], r"wakecheck run: libuv \d+\.\d+")
        self.assertRegex(self.browser.texts("h2")[0], r"libuv \d+\.\d+")

    def test_the_step_buttons_keep_the_step_in_view(self) -> None:
        for size in (LAPTOP, PHONE):
            self.browser.open(self.page, size=size)
            for _ in range(8):
                self.browser.click("[aria-label='Next step']")
                self.assertTrue(self.browser.evaluate(IS_IN_VIEW % "li[aria-current] .text"), size)

    def test_a_new_result_starts_at_its_top(self) -> None:
        results = [made_up("one", name, "crash", "starved") for name in ("first", "second")]
        for size in (LAPTOP, PHONE):
            self.browser.open(draw_made_up("long", results), size=size)
            self.browser.click(".finding:last-of-type .controls")
            self.browser.click("tr:last-child td button")
            self.assertTrue(self.browser.evaluate(IS_IN_VIEW % "h2"), size)

    def test_keys_step_after_a_click_on_the_source(self) -> None:
        self.browser.click(".window code")
        self.browser.press("Home", "ArrowDown")
        self.assertEqual(self.browser.texts(CURRENT), [self.finding["timeline"][1]["text"]])

    def test_a_link_outlives_the_page_and_back_works(self) -> None:
        results = [made_up("one", "first", "crash"), made_up("one", "a&b", "crash", "starved")]
        self.browser.open(draw_made_up("links", results))
        self.browser.click("tr:last-child td button")
        self.assertEqual(self.browser.evaluate("location.hash"), "#loop=one&scenario=a%26b")
        address = self.browser.evaluate("document.querySelectorAll('.kind a')[1].hash")
        self.browser.navigate("history.back()")
        self.assertEqual(self.browser.texts("h2 small"), ["first"])

        self.browser.open(draw_made_up("links", results[::-1]), address=address)
        self.assertEqual(self.browser.texts(".finding:focus-within .kind"), ["starved"])
        self.assertTrue(self.browser.evaluate(IS_IN_VIEW % ".finding:focus-within h3"))
        self.browser.open(draw_made_up("links", results[:1]), address=address)
        self.assertIn("not in this report", self.shown())

    def test_one_scenario_opens_side_by_side(self) -> None:
        self.browser.open(draw("four", "run", "--scenario", "idle-signal")[0])
        panels = self.browser.boxes("article")
        self.assertEqual([panel["top"] for panel in panels], [panels[0]["top"]] * 4)
        self.assertLessEqual(panels[-1]["right"], LAPTOP[0])
        self.assertEqual(self.browser.evaluate(BROKEN_WORDS), [])

    def test_narrow_panels_keep_words_and_source_lines_whole(self) -> None:
        self.browser.click("[title='broken/late-drain']")
        self.browser.press("Escape", "ArrowLeft")
        self.browser.press("Enter", modifiers=SHIFT)
        self.assertEqual(len(self.browser.texts("article")), 3)
        self.assertEqual(self.browser.evaluate(BROKEN_WORDS), [])
        self.assertLess(max(line["height"] for line in self.browser.boxes(".line")), 30)

    def test_the_replay_command_can_be_reached_and_copied(self) -> None:
        self.assertIn("To repeat this run", self.shown())
        self.assertEqual(len(self.browser.texts(".replay code[tabindex='0']")), 1)
        self.browser.evaluate("navigator.clipboard.writeText = (text) => (window.copied = text); 0")
        self.browser.click(".replay button")
        command = f"wakecheck replay {self.finding['replay']}"
        self.assertEqual(self.browser.evaluate("window.copied"), command)

    def test_accepted_findings_and_strict_skips_do_not_look_clean(self) -> None:
        self.browser.open(draw_unclean())
        self.assertEqual(self.browser.texts("td button"), ["✓", "≈", "⊘"])
        self.assertEqual(self.browser.texts("h2 .badge"), ["⊘ strict skip"])
        self.browser.click("td .accepted")
        self.assertIn("by the baseline: not yet reviewed", self.browser.texts(".finding")[0])

    def test_a_phone_has_room_for_a_finger(self) -> None:
        self.browser.open(self.page, size=PHONE)
        for box in self.browser.boxes("button, label, a, summary"):
            if box["width"] > 0:
                self.assertGreaterEqual(min(box["width"], box["height"]), 44)
        self.assertLessEqual(self.browser.evaluate("document.body.scrollWidth"), PHONE[0])

    def test_the_lost_signal_is_never_left_out(self) -> None:
        scenario = str(Path(__file__).with_name("buried.c"))
        self.browser.open(draw("buried", "run", "pipe", "--scenario", scenario)[0])
        rows = self.browser.texts(".finding .text")
        self.assertIn("kill(SIGUSR1) = 0", rows)
        self.assertIn("rows left out", rows[rows.index("kill(SIGUSR1) = 0") :])


if __name__ == "__main__":
    unittest.main()
