"""Headless Firefox, driven over Marionette on a loopback port. It opens only file: URLs."""

import json
import socket
import subprocess
from pathlib import Path
from typing import Any

# Firefox picks a free port, and cannot look up the hosts that it would call in the background.
PREFERENCES = 'user_pref("marionette.port", 0);\nuser_pref("network.dns.disabled", true);\n'


class Firefox:
    def __init__(self, profile: Path) -> None:
        profile.mkdir()
        (profile / "user.js").write_text(PREFERENCES)
        self.process = subprocess.Popen(
            ["firefox-esr", "--headless", "--marionette", "--no-remote", "--profile", profile],
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            text=True,
        )
        assert self.process.stdout
        ready = next(line for line in self.process.stdout if "Listening on port" in line)
        with socket.create_connection(("127.0.0.1", int(ready.split()[-1]))) as connection:
            self.stream = connection.makefile("rwb")
        self.receive()  # its greeting
        self.call("NewSession")

    def close(self) -> None:
        self.stream.close()
        self.process.terminate()
        self.process.communicate()

    def receive(self) -> Any:
        length = b""
        while (byte := self.stream.read(1)).isdigit():
            length += byte
        return json.loads(self.stream.read(int(length)))

    def call(self, command: str, **parameters: Any) -> Any:
        message = json.dumps([0, 1, f"WebDriver:{command}", parameters]).encode()
        self.stream.write(b"%d:%s" % (len(message), message))
        self.stream.flush()
        _, _, error, answer = self.receive()
        if error:
            raise RuntimeError(f"{command}: {error['message']}")
        return answer.get("value")

    def texts(self, selector: str) -> list[str]:
        script = "return [...document.querySelectorAll(arguments[0])].map((e) => e.textContent)"
        return list(self.call("ExecuteScript", script=script, args=[selector]))

    def click(self, selector: str) -> None:
        element = self.call("FindElement", using="css selector", value=selector)
        self.call("ElementClick", id=next(iter(element.values())))

    def press(self, key: str) -> None:
        strokes = [{"type": kind, "value": key} for kind in ("keyDown", "keyUp")]
        self.call("PerformActions", actions=[{"type": "key", "id": "keys", "actions": strokes}])
