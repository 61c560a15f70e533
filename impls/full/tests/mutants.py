"""Mutates the reference loops, and fails unless each mutant is noticed or is in survivors.txt."""

import argparse
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from mutations import Mutant, mutants_of

LIBRARY = Path(__file__).resolve().parent.parent
SURVIVORS = LIBRARY / "tests/survivors.txt"
MECHANISMS = ["signalfd", "eventfd", "pipe", "pwait"]
# Any other file of the core does the same under every mechanism, so one is enough.
LOOPS_OF = {f"{name}.c": [name] for name in MECHANISMS} | {
    "core/loop.c": ["pipe", "pwait"],
    "core/mask.c": ["pwait", "signalfd"],
    "core/signal.c": ["eventfd", "signalfd"],
    "core/wake_signal.c": ["pwait"],
}
CHEAP_AT_DEPTH_2 = ["idle-signal", "idle-wake", "second-wake"]
REFUSALS = ["-Werror=return-type", "-Werror=uninitialized", "-Werror=shadow"]
UNIT_TEST_SECONDS = "4"  # over ten times what they need
POISON_FREED_MEMORY = "GLIBC_TUNABLES=glibc.malloc.tcache_count=0:glibc.malloc.perturb=165"

REJECTED, SAME, SURVIVED = "does not compile", "same machine code", "survived"


class Trial:
    """Builds and tries mutants, several at a time, and learns which scenarios to try first."""

    def __init__(self, options: argparse.Namespace) -> None:
        self.build: Path = options.build
        self.compiler = [*shlex.split(options.compiler), "-g0"]
        self.unit_tests = shlex.split(options.unit_tests)
        self.scenarios = [entry["name"] for entry in self.wakecheck("list")["scenarios"]]
        self.acquitted: set[tuple[str, ...]] = set()
        self.kills: defaultdict[str, Counter[str]] = defaultdict(Counter)
        for patch in sorted(LIBRARY.parent.glob("broken/*.patch")):
            text = patch.read_text()
            for file in re.findall(r"^\+\+\+ b/(.*)", text, re.MULTILINE):
                self.kills[file].update(re.findall(r"^Scenario: (.*)", text, re.MULTILINE))

    def wakecheck(self, *arguments: str) -> dict[str, list[dict[str, str]]]:
        command = [str(self.build / "wakecheck"), *arguments, "--format=json"]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        if done.returncode not in (0, 1, 3):
            sys.exit(f"{shlex.join(command)} gave {done.returncode}:\n{done.stderr}{done.stdout}")
        report: dict[str, list[dict[str, str]]] = json.loads(done.stdout)
        return report

    def compile(self, source: str, output: Path) -> bytes | None:
        command = [*self.compiler, *REFUSALS, "-xc", "-c", "-", "-o", str(output)]
        done = subprocess.run(command, input=source, capture_output=True, text=True, check=False)
        return output.read_bytes() if done.returncode == 0 else None

    def link(self, file: str, mutated: Path, name: str, flags: list[str]) -> str:
        """Links the mutated object in the place of `file`."""
        others = [path for path in sources() + ["default.c"] if path != file]
        objects = [str((self.build / "impls/full" / path).with_suffix(".o")) for path in others]
        output = str(mutated.with_name(name))
        command = [*self.compiler, "-pthread", "-o", output, str(mutated), *objects, *flags]
        subprocess.run(command, check=True)
        return output

    def batches(self, mutant: Mutant) -> Iterator[list[str]]:
        """The likeliest killers first, in batches that grow as the hope of a kill fades."""
        near = places(mutant)
        left = sorted(self.scenarios, key=lambda name: [-self.kills[at][name] for at in near])
        size = 1
        while left:
            yield left[:size]
            left, size = left[size:], min(2 * size, 8)

    def acquit(self, mutant: Mutant, scenario: str, depth: int) -> None:
        """A scenario that failed the loop as it is would seem to kill every mutant."""
        arguments = ("run", "-j1", f"--depth={depth}", f"--scenario={scenario}", *loops_of(mutant))
        if arguments not in self.acquitted:
            if any(result["verdict"] != "pass" for result in self.wakecheck(*arguments)["results"]):
                sys.exit(f"`wakecheck {shlex.join(arguments)}` does not pass unmutated")
            self.acquitted.add(arguments)

    def search(self, mutant: Mutant, loops: list[str], names: list[str], depth: int) -> str | None:
        chosen = [f"--scenario={name}" for name in names]
        results = self.wakecheck("run", "-j1", f"--depth={depth}", *chosen, *loops)["results"]
        outcomes = {"fail": f"killed at depth {depth}", "incomplete": "incomplete"}
        for verdict, outcome in outcomes.items():
            for name in (result["scenario"] for result in results if result["verdict"] == verdict):
                self.acquit(mutant, name, depth)
                for place in places(mutant):
                    self.kills[place][name] += 1
                return f"{outcome}: {name}"
        return None

    def outcome(self, mutant: Mutant, original: bytes | None, mutated: Path) -> str:
        code = self.compile(mutant.source, mutated)
        if code is None:
            return REJECTED
        if code == original:
            return SAME
        tests = self.link(mutant.file, mutated, "tests", self.unit_tests)
        command = ["env", POISON_FREED_MEMORY, "timeout", UNIT_TEST_SECONDS, tests]
        quiet = subprocess.DEVNULL
        if subprocess.run(command, stdout=quiet, stderr=quiet, check=False).returncode != 0:
            return "killed by the unit tests"
        shared = "-Wl,-z,now,--defsym=wakeloop_module=wakeloop_"
        modules = [
            self.link(mutant.file, mutated, f"{loop}.so", ["-shared", shared + loop])
            for loop in loops_of(mutant)
        ]
        searches = [(names, 1) for names in self.batches(mutant)] + [(CHEAP_AT_DEPTH_2, 2)]
        for names, depth in searches:
            if killer := self.search(mutant, modules, names, depth):
                return killer
        return SURVIVED


def loops_of(mutant: Mutant) -> list[str]:
    return LOOPS_OF.get(mutant.file, ["eventfd"])


def places(mutant: Mutant) -> list[str]:
    """Where kills are counted, nearest first."""
    return [f"{mutant.file} {mutant.function}", mutant.file, "anywhere"]


def sources() -> list[str]:
    core = sorted(str(path.relative_to(LIBRARY)) for path in LIBRARY.glob("core/*.c"))
    return [f"{name}.c" for name in MECHANISMS] + core


def explained() -> set[str]:
    lines = SURVIVORS.read_text(encoding="utf-8-sig").splitlines()
    if "format 1" not in lines:
        sys.exit(f"{SURVIVORS}: the line `format 1` is missing")
    return {line.strip() for line in lines if line.startswith(" ") and line.strip()}


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, required=True, help="the build directory")
    parser.add_argument("--compiler", required=True, help="the command that compiles a loop")
    parser.add_argument("--unit-tests", required=True, help="their objects and libraries")
    parser.add_argument("--only", default="", metavar="REGEX", help="only mutants named so")
    # A mutant that hangs leaves its CPU idle.
    jobs = 2 * len(os.sched_getaffinity(0))
    parser.add_argument("--jobs", type=int, default=jobs, help="mutants to try at a time")
    return parser.parse_args()


def main() -> int:
    options = parse_options()
    mutants = [mutant for file in sources() for mutant in mutants_of(LIBRARY, file)]
    chosen = [mutant for mutant in mutants if re.search(options.only, mutant.name)]
    if not chosen:
        sys.exit("no mutant is selected")
    excused = explained()
    faults = [f"listed, but no such mutant: {name}" for name in excused - {m.name for m in mutants}]
    tally: Counter[tuple[str, str]] = Counter()

    trial = Trial(options)
    with tempfile.TemporaryDirectory() as scratch:
        originals = {
            file: trial.compile((LIBRARY / file).read_text(), Path(scratch, "original.o"))
            for file in sources()
        }

    def attempt(mutant: Mutant) -> str:
        with tempfile.TemporaryDirectory() as directory:
            return trial.outcome(mutant, originals[mutant.file], Path(directory, "mutant.o"))

    with ThreadPoolExecutor(options.jobs) as pool:
        for mutant, outcome in zip(chosen, pool.map(attempt, chosen)):
            print(f"{outcome:45} {mutant.name}", flush=True)
            tally["core" if "/" in mutant.file else "mechanisms", outcome.split(":")[0]] += 1
            if outcome == SURVIVED and mutant.name not in excused:
                faults.append(f"survived, and is not explained: {mutant.name}")
            elif outcome != SURVIVED and mutant.name in excused:
                faults.append(f"listed, but did not survive: {mutant.name}")

    print(f"\n{len(chosen)} of {len(mutants)} mutants")
    for (part, outcome), count in sorted(tally.items()):
        print(f"{part:12} {outcome:26} {count:4}")
    for fault in sorted(faults):
        print(fault, file=sys.stderr)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
