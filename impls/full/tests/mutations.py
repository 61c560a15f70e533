"""Lists the mutants of a formatted C file, whose statements are found by their indentation."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

FUNCTION = re.compile(r"^\w[^;{}]*?(\w+)\([^;{}]*\)\n\{\n(.*?)^\}", re.MULTILINE | re.DOTALL)
COMMENT = re.compile(r"/\*.*?\*/", re.DOTALL)
CONTROL = re.compile(r"(if|for|while|do|switch)\b")
BRANCH = re.compile(r" *(case |\}? ?else)")
JUMP = re.compile(r"(return|break|continue)\b")
DECLARATION = re.compile(r"(?!return)\w+ [\w *]*\w+(\[\w+\])?( =|;)")
FLAG = re.compile(
    r"\b((O|EFD|SFD|SA|FOUND)_[A-Z]+|EPOLL[A-Z]+|EPOLL_CLOEXEC|WNOHANG|WNOWAIT|WEXITED"
    r"|MADV_WIPEONFORK|WAKELOOP_(READ|WRITE|HANGUP|ERROR|EDGE))\b"
)
INDENT = 4


@dataclass(frozen=True)
class Mutant:
    file: str
    function: str
    change: str
    source: str

    @property
    def name(self) -> str:
        """Has no line number, so that it outlives edits elsewhere in the file."""
        return f"{self.file} {self.function}: {self.change}"


def blocks(lines: list[str], start: int, end: int, depth: int) -> Iterator[list[slice]]:
    """Gives each run of neighbouring statements, at this depth and below."""
    run: list[slice] = []
    starts = [
        index
        for index in range(start, end)
        if re.match(rf" {{{depth * INDENT}}}(?!else\b|while .*;$)[\w(*]", lines[index])
        and not lines[index - 1].endswith(("&&\n", "||\n"))
    ]
    for first, after in zip(starts, [*starts[1:], end]):
        while not re.match(rf" {{{depth * INDENT},}}\S", lines[after - 1]):
            after -= 1
        head = lines[first].strip()
        if run and any(BRANCH.match(line) for line in lines[run[-1].stop : first]):
            yield run
            run = []
        if not head.startswith("case "):
            run.append(slice(first, after))
        if CONTROL.match(head) or head.startswith("case "):
            yield from blocks(lines, first + 1, after, depth + 1)
    yield run


def is_action(statement: str) -> bool:
    """A loop with an empty body works in its condition, and so counts as one statement."""
    if statement.endswith("continue;"):
        return statement.startswith("while")
    return not CONTROL.match(statement) and not DECLARATION.match(statement)


def changes(body: str) -> Iterator[tuple[str, str]]:
    """Gives a description and the new body, for each change to a function's body."""
    lines = body.splitlines(keepends=True)

    def text(part: slice) -> str:
        return " ".join("".join(lines[part]).split())

    def head(part: slice) -> str:
        return lines[part.start].strip().rstrip("{;, ")

    def replaced(first: slice, last: slice, new: list[str]) -> str:
        return "".join(lines[: first.start] + new + lines[last.stop :])

    def is_inert(part: slice) -> bool:
        return bool(DECLARATION.match(text(part))) and "(" not in text(part)

    for run in blocks(lines, 0, len(lines), 1):
        for part in run:
            if is_action(text(part)):
                yield f"drop `{head(part)}`", replaced(part, part, [";\n"])
        for first, second in zip(run, run[1:]):
            # To swap with a jump is to drop.
            if not (JUMP.match(text(second)) or is_inert(first) or is_inert(second)):
                swapped = replaced(first, second, lines[second] + lines[first])
                yield f"swap `{head(first)}` and `{head(second)}`", swapped
    for flag in FLAG.finditer(body):
        yield f"drop {flag[0]}", body[: flag.start()] + "0" + body[flag.end() :]


def mutants_of(root: Path, file: str) -> Iterator[Mutant]:
    source = COMMENT.sub(lambda comment: "\n" * comment[0].count("\n"), (root / file).read_text())
    for function in FUNCTION.finditer(source):
        seen: Counter[str] = Counter()
        for change, body in changes(function[2]):
            seen[change] += 1
            ordinal = f" #{seen[change]}" if seen[change] > 1 else ""
            mutated = source[: function.start(2)] + body + source[function.end(2) :]
            yield Mutant(file, function[1], change + ordinal, mutated)
