#!/usr/bin/env python3
"""Times the browser on a terminal, against the commands that ask the same questions.

Usage: browse.py BINARY HOME [WORD]
"""

import fcntl
import os
import pty
import re
import select
import statistics
import struct
import subprocess
import sys
import termios
import time

RUNS = 15
ROWS, COLUMNS = 40, 160
ESCAPES = re.compile(rb"\x1b\[[0-?]*[ -/]*[@-~]")


def wait_for(terminal: int, pattern: str, start: float) -> float:
    """Milliseconds from `start` until the pattern has been drawn."""
    seen = b""
    while not re.search(pattern.encode(), ESCAPES.sub(b"", seen)):
        if not select.select([terminal], [], [], 30)[0]:
            sys.exit(f"the browser never drew {pattern!r}")
        seen += os.read(terminal, 1 << 16)
    return (time.perf_counter() - start) * 1000


def browse(command: list[str], word: str) -> dict[str, float]:
    terminal, child_end = pty.openpty()
    fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("4H", ROWS, COLUMNS, 0, 0))
    start = time.perf_counter()
    child = subprocess.Popen(
        [*command, "browse"], stdin=child_end, stdout=child_end, stderr=child_end, env={}, start_new_session=True
    )
    times = {"first list": wait_for(terminal, "▌", start)}

    start = time.perf_counter()
    os.write(terminal, word.encode())
    times["search"] = wait_for(terminal, r"\d ?of ?\d", start)

    os.write(terminal, b" q")
    wait_for(terminal, "…", start)
    start = time.perf_counter()
    os.write(terminal, "§".encode())
    times["key during a scan"] = wait_for(terminal, "§", start)

    child.kill()
    child.wait()
    os.close(terminal)
    os.close(child_end)
    return times


def plain(command: list[str]) -> float:
    start = time.perf_counter()
    subprocess.run(command, capture_output=True, env={}, check=True)
    return (time.perf_counter() - start) * 1000


def main() -> None:
    if len(sys.argv) not in (3, 4):
        sys.exit(__doc__)
    command = [os.path.abspath(sys.argv[1]), "--home", sys.argv[2]]
    word = sys.argv[3] if len(sys.argv) == 4 else "error"
    runs = [
        {**browse(command, word), "`list`": plain([*command, "list"]), "`search`": plain([*command, "search", word])}
        for _ in range(RUNS)
    ]
    median = {name: statistics.median(run[name] for run in runs) for name in runs[0]}
    for name, baseline in (("first list", "`list`"), ("search", "`search`"), ("key during a scan", "`search`")):
        print(f"{name:<18} {median[name]:7.1f} ms  {median[name] / median[baseline]:6.3f} x {baseline}")


if __name__ == "__main__":
    main()
