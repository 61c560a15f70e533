"""bench.py BUILD FIRST_BUILD [ROW...]: times the harness against its targets. See docs/speed.md."""

import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

if len(sys.argv) < 3:
    sys.exit(__doc__)
NOW, FIRST = (Path(folder).resolve() for folder in sys.argv[1:3])
BUDGET: int = 60
NOBODY: dict[str, Any] = {"user": 65534, "group": 65534, "extra_groups": []} if os.geteuid() == 0 else {}
LEAVES: tuple[str, ...] = ("--expect-exit", "0")


@dataclass
class Search:
    seconds: float
    cpu_seconds: float
    megabytes: float
    results: list[dict[str, Any]]

    def runs(self) -> int:
        return sum(int(result["runs"]) for result in self.results)

    def finished(self) -> bool:
        return not any(result["reason"] for result in self.results if result["verdict"] != "skip")

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s, {self.runs():,} runs{'' if self.finished() else ', unfinished'}"


def search(build: Path, command: str, *arguments: str) -> Search:
    """One whole invocation, start-up and report included."""
    with tempfile.TemporaryFile() as report:
        began = time.perf_counter()
        child = subprocess.Popen([build / "wakecheck", command, "--format", "json", *arguments],
                                 stdout=report, **NOBODY)
        _, status, usage = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(status)
        report.seek(0)
        return Search(time.perf_counter() - began, usage.ru_utime + usage.ru_stime,
                      usage.ru_maxrss / 1024, json.load(report)["results"])


def row(measure: str, value: float, unit: str, target: str, met: bool, detail: str) -> None:
    print(f"{measure:<40}{value:>9,.1f}{unit:<4}{target:<16}{'met' if met else 'MISSED':<8}{detail}",
          flush=True)


def scaled(work: str, count: int) -> Search:
    return search(NOW, "exec", "--signal", "TERM", *LEAVES, "--depth", "1", "--budget", "120", "--",
                  str(NOW / "bench/scale"), work, str(count))


def ten_times(work: str, count: int, most: int) -> None:
    small, large = scaled(work, count), scaled(work, 10 * count)
    ratio = large.seconds / small.seconds
    row(f"{10 * count:,} {work} against {count:,}", ratio, "x", f"at most {most}x",
        large.finished() and ratio <= most, f"{large}; {small}")


def billion() -> None:
    one = scaled("steps", 10**9)
    row("a billion instructions", one.megabytes, " MB", "under 100 MB",
        one.finished() and one.megabytes < 100, str(one))


def loops(depth: int, least: int) -> None:
    names = [path.stem for path in (FIRST / "lib/wakecheck/scenarios").glob("*.so")]
    words = ["--depth", str(depth), *(f"--scenario={name}" for name in sorted(names))]
    now, first = search(NOW, "run", *words), search(FIRST, "run", *words)
    ratio = first.seconds / now.seconds
    row(f"the four loops at depth {depth}", ratio, "x", f"at least {least}x", ratio >= least,
        f"{now}; 0.1.0: {first}")


def native_seconds(command: Sequence[str], name: str) -> float:
    """The processor time that the program takes to start, and to answer the signal."""
    child = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL,
                             stderr=subprocess.DEVNULL, **NOBODY)
    for last in (signal.Signals[f"SIG{name}"], signal.SIGKILL):
        time.sleep(1)
        os.kill(child.pid, last)
    _, child.returncode, usage = os.wait4(child.pid, 0)
    return usage.ru_utime + usage.ru_stime


def real(title: str, name: str, expected: Sequence[str], command: Sequence[str], least: int = 0,
         files: dict[str, str] | None = None, prepare: Sequence[str] = ()) -> None:
    if not shutil.which((prepare or command)[0]):
        print(f"{title:<40}not measured: {(prepare or command)[0]} is not installed")
        return
    for path, text in (files or {}).items():
        Path(path).write_text(text)
    if prepare:
        subprocess.run(prepare, check=True, capture_output=True, **NOBODY,
                       env={**os.environ, "HOME": os.getcwd()})
    words = ("--signal", name, *expected, "--depth", "1", "--budget", str(BUDGET), "--", *command)
    now = search(NOW, "exec", *words)
    verdicts = "/".join(sorted({result["verdict"] for result in now.results}))
    each = now.cpu_seconds / max(now.runs(), 1) / native_seconds(command, name)
    detail = f"{verdicts}: {now}, each {each:.1f}x native"
    if least:
        first = search(FIRST, "exec", *words)
        ratio = first.seconds / now.seconds
        row(title, ratio, "x", f"at least {least}x", now.finished() and ratio >= least,
            f"{detail}; 0.1.0: {first}")
    else:
        row(title, now.seconds, " s", f"at most {BUDGET} s", now.finished(), detail)


def served(title: str, options: Sequence[str], client: str, command: Sequence[str],
           files: dict[str, str] | None = None) -> None:
    """A shutdown, a request and whatever the options add, in one command."""
    for program in (command[0], client.split()[0]):
        if not shutil.which(program):
            print(f"{title:<40}not measured: {program} is not installed")
            return
    for path, text in (files or {}).items():
        Path(path).write_text(text)
    now = search(NOW, "exec", "--signal", "TERM", *LEAVES, *options, "--client", client,
                 "--depth", "1", "--budget", str(BUDGET), "--", *command)
    verdicts = "/".join(sorted({result["verdict"] for result in now.results}))
    row(title, now.seconds, " s", f"at most {BUDGET} s", now.finished(), f"{verdicts}: {now}")


GO: str = """package main
import ("fmt"; "os"; "os/signal"; "syscall")
func main() { c := make(chan os.Signal, 1); signal.Notify(c, syscall.SIGHUP); for range c { fmt.Println("handled") } }
"""
NGINX: str = """daemon off; pid nginx.pid; error_log stderr; events {}
http { access_log off; client_body_temp_path a; proxy_temp_path b; fastcgi_temp_path c; uwsgi_temp_path d;
       scgi_temp_path e; server { listen unix:s.sock; return 200 ok; } }
"""
NODE: str = 'process.on("SIGUSR2", () => console.log("handled")); process.stdin.resume()'
NODE_SERVER: str = """const server = require("http").createServer((_, reply) => reply.end("ok")).listen("s.sock");
process.on("SIGHUP", () => console.log("reloaded")); process.on("SIGTERM", () => server.close());
"""
ASYNCIO_SERVER: str = r"""import asyncio, signal
async def serve(reader, writer):
    await reader.readuntil(b"\r\n\r\n")
    writer.write(b"HTTP/1.0 200 OK\r\nContent-Length: 2\r\n\r\nok")
    writer.close()
async def main():
    loop, stop = asyncio.get_running_loop(), asyncio.Event()
    loop.add_signal_handler(signal.SIGHUP, print, "reloaded")
    loop.add_signal_handler(signal.SIGTERM, stop.set)
    await asyncio.start_unix_server(serve, "s.sock")
    await stop.wait()
asyncio.run(main())
"""
CURL: str = "curl -sf --unix-socket s.sock http://x/"
RELOADS: tuple[str, ...] = ("--signal", "HUP", "--expect-output", "reloaded")
POSTGRES: Path = Path(shutil.which("postgres") or "postgres").resolve()
HANDLED: tuple[str, ...] = ("--expect-output", "handled")

ROWS: dict[str, Callable[[], None]] = {
    "reads": partial(ten_times, "reads", 10_000, 12),
    "threads": partial(ten_times, "threads", 20, 30),
    "billion": billion,
    "redis": partial(real, "redis", "TERM", (*LEAVES, "--allow-delay", "200ms"),
                     ("redis-server", "--port", "0", "--unixsocket", "r.sock", "--save", ""), 20),
    "make": partial(real, "make with three jobs", "TERM", ("--expect-exit", "143"),
                    ("make", "-s", "-j3", "-f", "jobs.mk"), 20,
                    {"jobs.mk": "all: a b c\na b c:\n\t@sleep 100\n"}),
    "node": partial(real, "node", "USR2", HANDLED, ("node", "-e", NODE)),
    "go": partial(real, "Go", "HUP", HANDLED, ("./hup",), files={"hup.go": GO},
                  prepare=("go", "build", "hup.go")),
    "nginx": partial(real, "nginx with a worker", "TERM", (*LEAVES, "--allow-delay", "2s"),
                     ("nginx", "-p", ".", "-e", "stderr", "-c", "nginx.conf"), files={"nginx.conf": NGINX}),
    "postgres": partial(real, "PostgreSQL", "INT", (*LEAVES, "--allow-delay", "60s"),
                        (str(POSTGRES), "-D", "data", "-k", ".", "-c", "listen_addresses=",
                         "-c", "shared_buffers=1MB", "-c", "max_connections=5", "-c", "fsync=off"),
                        prepare=(str(POSTGRES.with_name("initdb")), "-D", "data", "-N")),
    "redis-served": partial(served, "redis with redis-cli", ("--allow-delay", "200ms"),
                            "redis-cli -s r.sock ping",
                            ("redis-server", "--port", "0", "--unixsocket", "r.sock", "--save", "")),
    "nginx-served": partial(served, "nginx with curl",
                            ("--signal", "HUP", "--expect-output", "reconfiguring", "--allow-delay", "2s"),
                            CURL, ("nginx", "-p", ".", "-e", "stderr", "-c", "nginx.conf"),
                            {"nginx.conf": NGINX.replace("error_log stderr", "error_log stderr notice")}),
    "node-served": partial(served, "node with curl", RELOADS, CURL, ("node", "-e", NODE_SERVER)),
    "asyncio-served": partial(served, "asyncio with curl", RELOADS, CURL,
                              ("/usr/bin/python3", "-c", ASYNCIO_SERVER)),
    "depth1": partial(loops, 1, 1),
    "depth2": partial(loops, 2, 5),
}

os.environ.pop("MAKEFLAGS", None)
try:
    for wanted in sys.argv[3:] or ROWS:
        with tempfile.TemporaryDirectory() as scratch:
            os.chown(scratch, NOBODY.get("user", -1), NOBODY.get("group", -1))
            os.chdir(scratch)
            ROWS[wanted]()
except (OSError, ValueError, LookupError, ArithmeticError, subprocess.SubprocessError) as failure:
    sys.exit(f"bench.py: {type(failure).__name__}: {failure}")
except KeyboardInterrupt:
    sys.exit(130)
