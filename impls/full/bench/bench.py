"""Times the loops beside their peers and a floor, and prints each row with its targets."""

import argparse
import random
import re
import select
import signal
import statistics
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from rows import OURS, ROWS, Row, Target

LOOP_NANOSECONDS = 250_000_000  # in one row: a very slow loop gets fewer rounds
PATIENCE_SECONDS = 10
TRACED_OPERATIONS = 1000
TRACED_ROUND_TRIPS = 100
# A call that another thread's line splits is counted by its first half.
CALL = re.compile(r"^(?:\d+ +)?(\w+)\(", re.MULTILINE)


class Unable(Exception):
    """The loop cannot do this work, for the reason given."""


@dataclass(frozen=True)
class Round:
    operations: int
    nanoseconds: int
    allocations: int


class Worker:
    """A process that stays ready to play rounds, so that set-up is paid once."""

    def __init__(self, program: str, row: Row, module: str) -> None:
        self.row = row
        self.operations = row.operations or 1
        self.rounds: list[Round] = []
        self.process = subprocess.Popen(
            [program, row.work, str(row.size), module],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=0,
        )
        self.pids = [self.process.pid]

    def answer(self) -> list[str]:
        assert self.process.stdout
        if not select.select([self.process.stdout], [], [], PATIENCE_SECONDS)[0]:
            raise Unable(f"no answer in {PATIENCE_SECONDS} s")
        words = self.process.stdout.readline().decode().split()
        if not words:
            sys.exit(f"{self.process.args!r} ended with status {self.process.wait()}")
        if words[0] == "unable":
            raise Unable(" ".join(words[1:]))
        return words

    def play(self, operations: int) -> Round:
        assert self.process.stdin
        self.process.stdin.write(b"%d\n" % operations)
        return Round(*map(int, self.answer()))

    def warm_up(self) -> None:
        if partner := int(self.answer()[1]):
            self.pids.append(partner)
        for _ in range(3):
            trial = self.play(self.operations)
            fitting = self.row.milliseconds * 1_000_000 * trial.operations // trial.nanoseconds
            self.operations = self.row.operations or max(fitting, 20)

    def measure(self) -> None:
        if len(self.rounds) < 3 or sum(r.nanoseconds for r in self.rounds) < LOOP_NANOSECONDS:
            self.rounds.append(self.play(self.operations))

    def nanoseconds(self) -> float:
        return statistics.median(r.nanoseconds / r.operations for r in self.rounds)

    def allocations(self) -> float:
        return sum(r.allocations for r in self.rounds) / sum(r.operations for r in self.rounds)

    def syscalls(self) -> float:
        """Per operation, in one more round, under strace and so not timed."""
        most = TRACED_ROUND_TRIPS if "rally" in self.row.work else TRACED_OPERATIONS
        with tempfile.NamedTemporaryFile("r") as log:
            command = ["strace", "-f", "-eraw=all", "-o", log.name]
            command += [f"-p{pid}" for pid in self.pids]
            with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as strace:
                assert strace.stderr
                try:
                    for _ in self.pids:
                        if "attached" not in (line := strace.stderr.readline()):
                            sys.exit(f"cannot count syscalls: {line}")
                    played = self.play(min(self.operations, most))
                finally:
                    strace.send_signal(signal.SIGINT)
            calls = CALL.findall(log.read())
        return calls[calls.index("getppid") + 1 :].index("getppid") / played.operations

    def close(self) -> None:
        self.process.kill()
        self.process.communicate()


def judge(target: Target, times: dict[str, float]) -> bool | None:
    ours = [name for name in target.ours if name in times]
    rivals = [name for name in target.rivals if name in times]
    if not ours or not rivals:
        print(f"  {'no rival':8}{target.text}")
        return None
    loop, rival = target.pick(ours, key=times.get), min(rivals, key=times.__getitem__)
    ratio = times[loop] / times[rival]
    figure = f"{1 / ratio:.2f}x as fast as" if ratio < 1 else f"{ratio:.2f}x as slow as"
    met = ratio <= target.limit
    print(f"  {'met' if met else 'MISSED':8}{target.text}: {loop} is {figure} {rival}")
    return met


def measure(workers: dict[str, Worker], rounds: int) -> dict[str, str]:
    """Plays the rounds in shuffled turns. Gives the reason for each loop that dropped out."""
    reasons: dict[str, str] = {}
    shuffler = random.Random(0)
    for step in [Worker.warm_up] + [Worker.measure] * rounds:
        for name in shuffler.sample(list(workers), len(workers)):
            try:
                if name not in reasons:
                    step(workers[name])
            except Unable as reason:
                reasons[name] = str(reason)
                workers[name].process.kill()
    return reasons


def report(row: Row, workers: dict[str, Worker], reasons: dict[str, str]) -> list[bool | None]:
    print(f"\n{row.title:36}{'ns':>10}{'syscalls':>10}{'mallocs':>10}")
    times = {name: worker.nanoseconds() for name, worker in workers.items() if name not in reasons}
    for name, worker in workers.items():
        if name in reasons:
            print(f"  {name:34}{reasons[name]:>30}")
        else:
            counts = f"{worker.syscalls():10.2f}{worker.allocations():10.2f}"
            print(f"  {name:34}{times[name]:10,.1f}{counts}")
    verdicts = [judge(target, times) for target in row.targets]
    ours = [workers[name] for name in OURS if name in times]
    if row.must_not_allocate and ours:
        verdicts.append(not any(worker.allocations() for worker in ours))
        print(f"  {'met' if verdicts[-1] else 'MISSED':8}no allocation per event")
    return verdicts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=51, help="for each loop in each row")
    parser.add_argument("--only", default="", metavar="TEXT", help="part of a row's title")
    parser.add_argument("worker", help="the program built from this folder")
    parser.add_argument("modules", nargs="+", metavar="module", help="a loop's .so file")
    options = parser.parse_args()
    rows = [row for row in ROWS if options.only.lower() in row.title.lower()]
    if not rows or options.rounds < 1:
        parser.error("no row or no round is selected")

    modules = {Path(path).stem: str(Path(path).resolve()) for path in options.modules}
    modules["floor"] = "floor"
    verdicts: list[bool | None] = []
    print(f"Per operation; times are medians of up to {options.rounds} interleaved, pinned rounds.")
    for row in rows:
        workers = {name: Worker(options.worker, row, path) for name, path in modules.items()}
        try:
            verdicts += report(row, workers, measure(workers, options.rounds))
        finally:
            for worker in workers.values():
                worker.close()
        sys.stdout.flush()
    print(f"\n{verdicts.count(True)} of {len(verdicts)} targets met")


if __name__ == "__main__":
    main()
