"""Makes the pages that the tests open. The first argument of a test is the build's folder."""

import atexit
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

BUILD = Path(sys.argv.pop(1))
FOLDER = tempfile.TemporaryDirectory()
SCRATCH = Path(FOLDER.name)
atexit.register(FOLDER.cleanup)


def draw(name: str, command: str, *arguments: str) -> tuple[Path, list[Any]]:
    page = SCRATCH / f"{name}.html"
    words = [str(BUILD / "wakecheck"), command, "--html", str(page), "--format", "json", *arguments]
    report = subprocess.run(words, stdout=subprocess.PIPE, check=False).stdout
    return page, json.loads(report)["results"]


def draw_made_up(name: str, results: list[dict[str, Any]], *options: str) -> Path:
    """These results have no field that release 0.1.0 did not write, unless a test adds one."""
    blank = {"reason": "", "depth": 1, "points": 9, "schedules": 9, "runs": 1, "failing": []}
    whole = [{**blank, "verdict": "pass", "findings": [], **result} for result in results]
    shard = SCRATCH / f"{name}.json"
    shard.write_text(json.dumps({"format": 1, "shard": {"index": 1, "count": 1}, "results": whole}))
    return draw(name, "merge", *options, str(shard))[0]


def made_up(loop: str, scenario: str, *kinds: str, events: int = 1) -> dict[str, Any]:
    """A result with a finding of each kind."""
    rows = [{"lane": "loop", "text": f"step {at}", "role": "step"} for at in range(40)]
    common = {"function": "turn", "events": events, "timeline": rows, "window": {"event": "it is"}}
    findings = [{"kind": kind, "key": kind, "message": "it fails", **common} for kind in kinds]
    return {"loop": loop, "scenario": scenario, "findings": findings}


def draw_unclean() -> Path:
    """A clean pass and skip would look like these two: an accepted finding, and a strict skip."""
    skip = {**made_up("one", "skipped"), "verdict": "skip", "reason": "it cannot"}
    results = [made_up("one", "clean"), made_up("one", "known", "crash"), skip]
    baseline = ["--baseline", str(SCRATCH / "baseline.json"), "--update-baseline"]
    return draw_made_up("unclean", results, "--strict", *baseline)
