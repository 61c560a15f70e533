"""The baseline: what a maintainer would write for gdb. Restart, step to point N, send the signal.

    gdb -batch -x gdb_sweep.py --args PROGRAM...

It sweeps an even sample of the points in the reaction to one SIGUSR1, and prints points a second.
The sample is as large as this machine can sweep in a few seconds.
"""

import time

import gdb  # type: ignore[import]

WAITS: tuple[str, ...] = ("poll", "ppoll", "epoll_wait", "epoll_pwait")
LARGEST_SAMPLE: int = 12
PHASE_SECONDS: float = 10  # to count the points, and again to sweep them


def run(command: str) -> None:
    gdb.execute(command, to_string=True)


def pc() -> int:
    return int(gdb.selected_frame().pc())


def start_reaction() -> int:
    """Stops in the handler of a signal sent as the program is about to wait."""
    run("run")
    wait = pc()
    run("disable")
    run("queue-signal SIGUSR1")
    run("stepi")
    return wait


def count_points() -> int:
    wait = start_reaction()
    points = waits = 0
    while waits < 2:
        run("stepi")
        points += 1
        waits += pc() == wait
    run("enable")
    return points


def try_point(point: int) -> None:
    start_reaction()
    run(f"stepi {point}")
    run("enable")
    run("signal SIGUSR1")


def main() -> None:
    for setting in ("confirm off", "breakpoint pending on", "debug-file-directory /nowhere",
                    "environment LD_BIND_NOW=1", "suppress-cli-notifications on"):
        run(f"set {setting}")
    run("handle SIGUSR1 nostop noprint pass")
    for wait in WAITS:
        run(f"break -qualified {wait}")
    # A clock read is tried again if a tick falls inside it, so a count can be too high.
    began = time.perf_counter()
    counts = [count_points()]
    while len(counts) < 7 and time.perf_counter() - began < PHASE_SECONDS:
        counts.append(count_points())
    # An average point lies half way, so trying it takes about half as long as a count.
    point_seconds = (time.perf_counter() - began) / len(counts) / 2
    sample = max(1, min(LARGEST_SAMPLE, int(PHASE_SECONDS / point_seconds)))
    began = time.perf_counter()
    for index in range(sample):
        try_point(1 + min(counts) * (2 * index + 1) // (2 * sample))
    print(f"rate {sample / (time.perf_counter() - began)}")
    run("kill")


main()
