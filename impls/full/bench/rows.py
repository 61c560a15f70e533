"""The work that is measured, and the targets for each row."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

OURS = ["signalfd", "eventfd", "pipe", "pwait"]
PEERS = ["libev", "libev-signalfd", "libevent", "libuv", "sd-event", "glib", "uloop"]
LEVEL = 1.1  # two times within this factor count as level
LOSES_WAKES = ["libuv"]  # its test of "already sent" can pass the caller's release store

# The peers that use each loop's mechanism. No peer waits as pwait does.
SIGNAL_KIN = {
    "signalfd": ["libev-signalfd", "sd-event"],
    "eventfd": ["libev", "glib"],
    "pipe": ["libevent", "libuv", "uloop"],
}
SAFE_WAKERS = [peer for peer in PEERS if peer not in LOSES_WAKES]
WAKE_KIN = {"signalfd": PEERS, "eventfd": PEERS}


@dataclass(frozen=True)
class Target:
    """One of `ours`, picked by `pick`, takes at most `limit` times as long as the best rival."""

    text: str
    ours: Sequence[str]
    rivals: Sequence[str]
    limit: float
    pick: Callable[..., str] = max


@dataclass(frozen=True)
class Row:
    title: str
    work: str
    size: int
    targets: Sequence[Target]
    operations: int | None = None  # in a round; by default, what fills its time
    milliseconds: int = 1  # of a round
    must_not_allocate: bool = False


def round_trip(kin: dict[str, list[str]]) -> list[Target]:
    return [
        Target("our best level with the best peer", OURS, PEERS, LEVEL, min),
        Target("our best within 1.4x of the floor", OURS, ["floor"], 1.4, min),
        *(Target("level with its mechanism's peers", [loop], kin[loop], LEVEL) for loop in kin),
    ]


DRAIN = [Target("3x the best peer that delivers each", ["signalfd"], PEERS, 1 / 3)]
BUSY = [Target("all four 2x the best peer that loses none", OURS, SAFE_WAKERS, 1 / 2)]
# The four share their timers, so the default loop stands for all.
TIMERS = [Target("2x the best peer", ["signalfd"], PEERS, 1 / 2)]
DISPATCH = [Target("level with libev", [loop], ["libev"], LEVEL) for loop in OURS]

ROWS = [
    Row("drain 10,000 realtime signals", "drain", 0, DRAIN, operations=10_000),
    Row("wake sent to a busy loop", "busy-wake", 0, BUSY),
    Row("timer stop and start, 100 live", "restart", 100, TIMERS),
    Row("timer stop and start, 100,000 live", "restart", 100_000, TIMERS, milliseconds=8),
    Row("timer expiry, 100 live", "expire", 100, TIMERS),
    Row("timer expiry, 100,000 live", "expire", 100_000, TIMERS, milliseconds=8),
    Row("signal to self", "self-signal", 0, round_trip(SIGNAL_KIN)),
    Row("signal ping-pong, one CPU", "signal-rally", 1, round_trip(SIGNAL_KIN)),
    Row("signal ping-pong, two CPUs", "signal-rally", 2, round_trip(SIGNAL_KIN)),
    Row("wake ping-pong, one CPU", "wake-rally", 1, round_trip(WAKE_KIN)),
    Row("wake ping-pong, two CPUs", "wake-rally", 2, round_trip(WAKE_KIN)),
    Row("dispatch, 10 descriptors", "dispatch", 10, DISPATCH, must_not_allocate=True),
    Row("dispatch, 10,000 descriptors", "dispatch", 10_000, DISPATCH, None, 4, True),
]
