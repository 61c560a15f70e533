"""bench.py BUILD: times the harness and prints each row with its target. See docs/speed.md."""

import json
import os
import re
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

if len(sys.argv) != 2:
    sys.exit(__doc__)
BUILD: Path = Path(sys.argv[1]).resolve()
HOME: Path = BUILD / "lib/wakecheck"
PROGRAMS: Path = BUILD / "tests/programs"
ALL_CPUS: set[int] = os.sched_getaffinity(0)
HANDLED: tuple[str, ...] = ("exec", "--depth", "1", "--signal", "USR1", "--expect-output", "handled")
PAUSER: str = ('import signal; signal.signal(signal.SIGUSR1, lambda *_: print("handled"))\n'
               "while True: signal.pause()")
FAILURES: tuple[type[Exception], ...] = (OSError, ValueError, subprocess.SubprocessError)
UNMEASURED: list[str] = []


@dataclass
class Search:
    seconds: float
    megabytes: float
    results: list[dict[str, Any]]

    def total(self, count: str) -> int:
        return sum(int(result[count]) for result in self.results)


def search_once(command: str, *arguments: str) -> Search:
    with tempfile.TemporaryFile() as report:
        began = time.perf_counter()
        child = subprocess.Popen([str(BUILD / "wakecheck"), command, "--format", "json", *arguments],
                                 stdout=report)
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - began
        child.returncode = os.waitstatus_to_exitcode(status)
        if child.returncode not in (0, 1):
            sys.exit(f"wakecheck {command} {' '.join(arguments)}: exit {child.returncode}")
        report.seek(0)
        return Search(seconds, usage.ru_maxrss / 1024, json.load(report)["results"])


def search(*arguments: str, rounds: int = 5) -> Search:
    """The fastest of several whole invocations, start-up and report included."""
    return min((search_once(*arguments) for _ in range(rounds)), key=lambda one: one.seconds)


def output_of(*command: object) -> str:
    return subprocess.run([str(word) for word in command], check=True, text=True,
                          capture_output=True, stdin=subprocess.DEVNULL, timeout=300).stdout


def gdb_rate(*program: Path) -> float:
    script = Path(__file__).with_name("gdb_sweep.py")
    outputs = (output_of("gdb", "-nx", "-batch", "-x", script, "--args", *program) for _ in range(2))
    rates = re.findall(r"^rate (\S+)$", "\n".join(outputs), re.MULTILINE)
    if not rates:
        raise ValueError(f"{script.name} gave no rate for {program[0]}")
    return max(map(float, rates))


def row(measure: str, value: float, unit: str, target: float, detail: str, most: bool = False) -> None:
    met = value <= target if most else value >= target
    goal = f"{'at most' if most else 'at least'} {target:,g}{unit}"
    print(f"{measure:<44}{value:>9,.1f}{unit:<4}{goal:<18}{'met' if met else 'MISSED':<8}{detail}",
          flush=True)


def against_gdb(name: str, target: float, ours: Search, *program: Path) -> None:
    measure = f"points a second against gdb: {name}"
    try:
        rate, theirs = ours.total("points") / ours.seconds, gdb_rate(*program)
    except FAILURES as error:
        print(f"{measure:<44}not measured: {error}", flush=True)
        UNMEASURED.append(name)
        return
    row(measure, rate / theirs, "x", target,
        f"{ours.total('points'):,} points; {rate:,.0f} against {theirs:,.0f}")


def one_run() -> float:
    """Prints a run against its floor, and gives its seconds."""
    selection = ("run", "pipe", "--scenario", "second-signal")
    every = search(*selection, "--no-reduce", rounds=3)
    seconds = every.seconds / every.total("runs")
    trace = output_of(BUILD / "wakecheck", "trace", "pipe", "second-signal")
    # The timed signal adds itself, and what the traced one's handler and reaction called.
    calls = len(re.findall(r"^\s*\w+\(", trace, re.MULTILINE))
    calls += len(re.findall(r"^\s*\w+\(", trace[trace.index("--- SIG"):], re.MULTILINE))
    floor = min(float(output_of(BUILD / "bench/floor", calls, 2)) for _ in range(3))
    row("one fresh run against its floor", seconds / floor, "x", 2,
        f"{seconds * 1e6:.0f} us against {floor * 1e6:.0f} us for a fork and {calls} calls", most=True)
    return seconds


def one_core() -> None:
    selection = ("run", "pipe", "--scenario", "second-signal")
    shallow = search(*selection)
    against_gdb("a scenario", 200, shallow,
                HOME / "subject", HOME / "loops/pipe.so", HOME / "scenarios/second-signal.so")
    for name, target in (("selfpipe_ok", 25), ("evpending_ok", 25), ("elide_ok", 25), ("errno_ok", 25),
                         ("on_libev", 200), ("on_libevent", 200), ("on_libuv", 200)):
        against_gdb(name, target, search(*HANDLED, "--", str(PROGRAMS / name)), PROGRAMS / name)
    python = search(*HANDLED, "--", "/usr/bin/python3", "-c", PAUSER, rounds=2)
    row("Python's signal.pause()", python.seconds, " s", 10, f"{python.total('points'):,} points", most=True)

    seconds = one_run()
    deep = search(*selection, "--depth", "2", rounds=2)
    row("depth 2 against --no-reduce (estimated)", deep.total("schedules") * seconds / deep.seconds,
        "x", 1000, f"{deep.total('runs'):,} runs for {deep.total('schedules'):,} schedules")

    small, large = (search(*HANDLED, "--", str(BUILD / "bench/scale"), words) for words in ("10000", "100000"))
    row("time for ten times the points", large.seconds / small.seconds, "x", 12,
        f"{small.total('points'):,} and {large.total('points'):,} points", most=True)
    row("memory", deep.megabytes, " MB", 100,
        f"for {deep.total('runs'):,} runs; {shallow.megabytes:.1f} MB for {shallow.total('runs')}", most=True)


def two_cores() -> None:
    for name, selection in (("all scenarios", ("run", "eventfd")),
                            ("one search", ("run", "pipe", "--scenario", "second-signal", "--depth", "2"))):
        one, two = (search(*selection, "-j", jobs, rounds=3) for jobs in "12")
        row(f"-j 2 against -j 1: {name}", one.seconds / two.seconds, "x", 1.7,
            f"{two.seconds:.2f} s against {one.seconds:.2f} s")
    everything = search("run", "-j", "2", rounds=2)
    row("the four loops on two cores", everything.seconds, " s", 10,
        f"{len(everything.results)} searches, {everything.total('points'):,} points", most=True)


try:
    os.sched_setaffinity(0, {max(ALL_CPUS)})
    one_core()
    os.sched_setaffinity(0, ALL_CPUS)
    if len(ALL_CPUS) > 1:
        two_cores()
except (*FAILURES, LookupError, ArithmeticError) as failure:
    sys.exit(f"bench.py: {type(failure).__name__}: {failure}")
except KeyboardInterrupt:
    sys.exit(130)
if UNMEASURED:
    sys.exit(f"bench.py: gdb could not be timed on {', '.join(UNMEASURED)}")
