"""Headless Chromium, driven over its DevTools pipe. It opens only file: URLs."""

import base64
import fcntl
import json
import os
import subprocess
from pathlib import Path
from typing import Any

FLAGS = """--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
    --disable-component-update --disable-sync --remote-debugging-pipe""".split()
SHIFT = 8
LAPTOP, PHONE = (1024, 768), (375, 667)


class Browser:
    def __init__(self, profile: Path) -> None:
        their_input, commands = os.pipe()
        answers, their_output = os.pipe()

        def place_pipes() -> None:
            ends = (their_input, their_output)
            copies = [fcntl.fcntl(end, fcntl.F_DUPFD_CLOEXEC, 5) for end in ends]
            os.dup2(copies[0], 3)
            os.dup2(copies[1], 4)

        sandbox = ["--no-sandbox"] if os.geteuid() == 0 else []
        self.process = subprocess.Popen(
            ["chromium", *FLAGS, *sandbox, f"--user-data-dir={profile}", "about:blank"],
            preexec_fn=place_pipes,
            close_fds=False,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        os.close(their_input)
        os.close(their_output)
        self.commands = os.fdopen(commands, "wb")
        self.answers = os.fdopen(answers, "rb", buffering=0)
        self.unread = b""
        self.loads = 0
        self.events: list[dict[str, Any]] = []
        self.session: dict[str, str] = {}

        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **target)
        for domain in ("Page", "Runtime", "Log", "Network"):
            self.call(f"{domain}.enable")
        self.call("Emulation.setFocusEmulationEnabled", enabled=True)

    def close(self) -> None:
        self.commands.close()  # which ends the browser
        self.process.wait()
        self.answers.close()

    def receive(self) -> dict[str, Any]:
        while b"\0" not in self.unread:
            more = self.answers.read(1 << 16)
            if not more:
                raise RuntimeError("Chromium has gone")
            self.unread += more
        text, self.unread = self.unread.split(b"\0", 1)
        message: dict[str, Any] = json.loads(text)
        if "method" in message:
            self.events.append(message)
        return message

    def call(self, method: str, **params: Any) -> Any:
        command = {"id": 1, "method": method, "params": params, **self.session}
        self.commands.write(json.dumps(command).encode() + b"\0")
        self.commands.flush()
        while "id" not in (answer := self.receive()):
            pass
        if "error" in answer:
            raise RuntimeError(f"{method}: {answer['error']}")
        return answer["result"]

    def seen(self, method: str) -> list[Any]:
        return [event["params"] for event in self.events if event["method"] == method]

    def open(
        self, page: Path, scheme: str = "light", size: tuple[int, int] = LAPTOP, address: str = ""
    ) -> None:
        self.call(
            "Emulation.setDeviceMetricsOverride",
            width=size[0],
            height=size[1],
            deviceScaleFactor=1,
            mobile=False,
        )
        self.call(
            "Emulation.setEmulatedMedia",
            features=[{"name": "prefers-color-scheme", "value": scheme}],
        )
        self.events.clear()
        # Without a new query, a change of address alone would not load the page again.
        self.loads += 1
        self.call("Page.navigate", url=f"{page.resolve().as_uri()}?{self.loads}{address}")
        while not self.seen("Page.loadEventFired"):
            self.receive()

    def evaluate(self, expression: str) -> Any:
        answer = self.call(
            "Runtime.evaluate", expression=expression, returnByValue=True, awaitPromise=True
        )
        if "exceptionDetails" in answer:
            raise RuntimeError(answer["result"]["description"])
        return answer["result"].get("value")

    def texts(self, selector: str) -> list[str]:
        found = f"[...document.querySelectorAll({json.dumps(selector)})]"
        return list(self.evaluate(f"{found}.map((each) => each.textContent)"))

    def press(self, *keys: str, modifiers: int = 0) -> None:
        for key in keys:
            for kind in ("keyDown", "keyUp"):
                self.call("Input.dispatchKeyEvent", type=kind, key=key, modifiers=modifiers)

    def boxes(self, selector: str) -> list[dict[str, float]]:
        found = f"[...document.querySelectorAll({json.dumps(selector)})]"
        return list(self.evaluate(f"{found}.map((each) => each.getBoundingClientRect().toJSON())"))

    def click(self, selector: str) -> None:
        """With the mouse, so that the focus moves as it would for a reader."""
        found = f"document.querySelector({json.dumps(selector)})"
        self.evaluate(f"{found}.scrollIntoView({{block: 'nearest'}})")
        box = self.boxes(selector)[0]
        place = {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2}
        for kind in ("mousePressed", "mouseReleased"):
            self.call("Input.dispatchMouseEvent", type=kind, button="left", clickCount=1, **place)

    def navigate(self, action: str) -> None:
        """Runs a script that changes the address, and waits for the page to follow."""
        self.evaluate(f"new Promise((done) => {{ onhashchange = () => done(); {action} }})")

    def screenshot(self, path: Path) -> None:
        path.write_bytes(base64.b64decode(self.call("Page.captureScreenshot")["data"]))
