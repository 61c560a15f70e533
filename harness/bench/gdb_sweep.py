"""The baseline: what a maintainer would write for gdb. Restart, step to point N, send the signal.

    gdb -batch -x gdb_sweep.py --args PROGRAM...

It sweeps an even sample of the points in the reaction to one SIGUSR1, and prints points a second.
"""

import time

import gdb  # type: ignore[import]

WAITS: tuple[str, ...] = ("poll", "ppoll", "epoll_wait", "epoll_pwait")
SAMPLE: int = 12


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
    points = min(count_points() for _ in range(7))
    began = time.perf_counter()
    for index in range(SAMPLE):
        try_point(1 + points * (2 * index + 1) // (2 * SAMPLE))
    print(f"rate {SAMPLE / (time.perf_counter() - began)}")
    run("kill")


main()
