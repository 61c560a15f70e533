"""The HTML report in Firefox, and under axe-core. Usage: access_test.py BUILD."""

import unittest

from browser import LAPTOP, PHONE, Browser
from firefox import Firefox
from reports import BUILD, SCRATCH, draw, draw_unclean

AXE = BUILD / "axe/node_modules/axe-core/axe.min.js"
VIOLATIONS = """axe.run({rules: {"target-size": {enabled: true}}}).then(({violations}) =>
    violations.map(({id, nodes}) => `${id}: ${nodes[0].target}`))"""
HOME, ARROW_DOWN = "\ue011", "\ue015"  # as WebDriver spells them
CURRENT = ".timeline:focus-within [aria-current] .text"

LOOPS = ["signalfd", "eventfd", "pipe", "pwait", "broken/late-drain"]
PAGE, RESULTS = draw("run", "run", *LOOPS, "--scenario", "idle-signal")


class AccessTest(unittest.TestCase):
    def test_firefox_loads_steps_and_goes_back(self) -> None:
        rows = [row["text"] for row in RESULTS[-1]["findings"][0]["timeline"]]
        firefox = Firefox(SCRATCH / "firefox")
        self.addCleanup(firefox.close)
        firefox.call("Navigate", url=PAGE.as_uri())
        firefox.click(".window code")
        firefox.press(HOME)
        firefox.press(ARROW_DOWN)
        self.assertEqual(firefox.texts(CURRENT), [rows[1]])
        firefox.click("[aria-label='Next step']")
        self.assertEqual(firefox.texts(CURRENT), [rows[2]])
        firefox.click("td .pass")
        self.assertEqual(firefox.texts("h2 .badge"), ["✓ pass"])
        firefox.call("Back")
        self.assertEqual(firefox.texts("h2 .badge"), ["✕ fail"])

    def test_axe_finds_nothing_in_any_view(self) -> None:
        browser = Browser(SCRATCH / "chromium")
        self.addCleanup(browser.close)
        views = [(PAGE, address) for address in ("", "#totals", "#scenario=idle-signal")]
        for page, address in [*views, (draw_unclean(), "#loop=one")]:
            for scheme, size in (("light", LAPTOP), ("dark", PHONE)):
                with self.subTest(address=address, scheme=scheme):
                    browser.open(page, scheme, size, address)
                    browser.evaluate(AXE.read_text() + ";0")
                    self.assertEqual(browser.evaluate(VIOLATIONS), [])


if __name__ == "__main__":
    unittest.main()
