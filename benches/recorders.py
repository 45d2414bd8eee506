#!/usr/bin/env python3
"""Measure what the recorders add, against the same work without them.

    benches/recorders.py target/release/aisessions

It needs bash and util-linux `script`, and measures zsh and fish where they are installed.
The two sides of each comparison take turns. The exit status is 1 if a goal is missed.
"""

import argparse
import fcntl
import json
import os
import pty
import shutil
import statistics
import struct
import subprocess
import sys
import tempfile
import termios
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

PROMPT = b"ready>"
STARTUP_FILES = {
    ".bashrc": "PS1='ready> '\nHISTCONTROL=ignoreboth\n",
    ".zshrc": "PS1='ready> '\n",
    ".config/fish/config.fish": "function fish_prompt; echo -n 'ready> '; end\nset fish_autosuggestion_enabled 0\n",
    ".local/share/fish/generated_completions/.keep": "",
}
KEYS = 2000
COMMANDS = 300
OUTPUT_BYTES = 100_000_000
OUTPUT_RUNS = 5
CALLS = 10_000
SERVER = """
import json, sys
for line in sys.stdin:
    result = {"content": [{"type": "text", "text": "x" * 1000}]}
    print(json.dumps({"jsonrpc": "2.0", "id": json.loads(line)["id"], "result": result}), flush=True)
"""


class Terminal:
    """A shell at its prompt."""

    def __init__(self, command: list[str], environment: dict[str, str]) -> None:
        self.process, self.pty = pty.fork()
        if self.process == 0:
            fcntl.ioctl(0, termios.TIOCSWINSZ, struct.pack("HHHH", 40, 120, 0, 0))
            os.chdir(environment["HOME"])
            os.execvpe(command[0], command, environment)
        self.expect(PROMPT)

    def expect(self, *texts: bytes) -> None:
        seen = b""
        for text in texts:
            while text not in seen:
                seen = seen[-len(text) :] + os.read(self.pty, 1 << 16)
            seen = seen.partition(text)[2]

    def time(self, keys: bytes, *texts: bytes) -> float:
        began = time.perf_counter()
        os.write(self.pty, keys)
        self.expect(*texts)
        return time.perf_counter() - began

    def key(self) -> float:
        taken = self.time(b"x", b"x")
        self.time(b"\x7f", b"\b")
        return taken

    def command(self) -> float:
        return self.time(b"echo hi\r", b"\n", b"hi\r\n", PROMPT)

    def close(self) -> None:
        os.write(self.pty, b"exit\r")
        try:
            while os.read(self.pty, 1 << 16):
                pass
        except OSError:  # How Linux says that the other side has closed.
            pass
        os.waitpid(self.process, 0)
        os.close(self.pty)


def medians(turns: int, plain: Callable[[], float], recorded: Callable[[], float]) -> tuple[float, float]:
    pairs = [(plain(), recorded()) for _ in range(turns)]
    return statistics.median(pair[0] for pair in pairs), statistics.median(pair[1] for pair in pairs)


def report(name: str, times: tuple[float, float], goal: str, is_met: bool) -> bool:
    plain, recorded = (seconds * 1000 for seconds in times)
    figures = f"{plain:9.3f} {recorded:9.3f} {recorded - plain:+9.3f} {recorded / plain:6.2f}"
    print(f"{name:<24} {figures}  {goal}: {'met' if is_met else 'MISSED'}", flush=True)
    return is_met


def report_added(name: str, times: tuple[float, float], limit_ms: float) -> bool:
    return report(name, times, f"adds under {limit_ms} ms", (times[1] - times[0]) * 1000 < limit_ms)


def typing(binary: str, shell: str, environment: dict[str, str]) -> list[bool]:
    plain, recorded = Terminal([shell], environment), Terminal([binary, "shell", shell], environment)
    met = [report_added(f"{shell}: a command", medians(COMMANDS, plain.command, recorded.command), 5)]
    # A key takes the same path whatever the shell.
    if shell == "bash":
        met.append(report_added("bash: a key's echo", medians(KEYS, plain.key, recorded.key), 1))
    plain.close()
    recorded.close()
    return met


def flood(binary: str, environment: dict[str, str]) -> bool:
    """The time runs until the recorder has stored everything and exited."""
    line = b"\x1b[32m   Compiling\x1b[0m some-package v1.2.3 (/home/dev/shop/crates/some-package) in 0.42s\n"
    Path(environment["HOME"], "output").write_bytes(line * (OUTPUT_BYTES // len(line)))

    def run(command: list[str]) -> float:
        terminal = Terminal(command, environment)
        began = time.perf_counter()
        terminal.time(b"cat output\r", b"\n", PROMPT)
        terminal.close()
        return time.perf_counter() - began

    script, ours = ["script", "-q", "-c", "bash", "typescript"], [binary, "shell", "bash"]
    times = medians(OUTPUT_RUNS, partial(run, script), partial(run, ours))
    return report("100 MB, against script", times, "at most 1.25 times", times[1] <= 1.25 * times[0])


def call(server: subprocess.Popen[bytes]) -> float:
    assert server.stdin and server.stdout
    params = {"name": "look", "arguments": {"query": "some words"}}
    request = json.dumps({"jsonrpc": "2.0", "id": time.time_ns(), "method": "tools/call", "params": params})
    began = time.perf_counter()
    os.write(server.stdin.fileno(), request.encode() + b"\n")
    server.stdout.readline()
    return time.perf_counter() - began


def proxy(binary: str, environment: dict[str, str]) -> list[bool]:
    server = [sys.executable, "-c", SERVER]

    def start(command: list[str]) -> subprocess.Popen[bytes]:
        return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment)

    with start(server) as plain, start([binary, "proxy", "--", *server]) as recorded:
        times = medians(CALLS, partial(call, plain), partial(call, recorded))
    verdict = subprocess.check_output([binary, "ledger", "verify"], env=environment, stderr=subprocess.DEVNULL)
    met = [report_added("an MCP call", times, 0.3), verdict.startswith(f"Intact: {CALLS:,} events".encode())]
    print(f"after {CALLS:,} calls: {verdict.decode().partition(', signed')[0]}")
    return met


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("binary", type=Path)
    binary = str(parser.parse_args().binary.resolve())
    with tempfile.TemporaryDirectory() as home:
        environment = {"HOME": home, "PATH": os.environ["PATH"], "TERM": "xterm", "LANG": "C.UTF-8"}
        for name, content in STARTUP_FILES.items():
            Path(home, name).parent.mkdir(parents=True, exist_ok=True)
            Path(home, name).write_text(content)
        print(f"{'median, ms':<24} {'without':>9} {'with':>9} {'added':>9} {'ratio':>6}")
        shells = [shell for shell in ("bash", "zsh", "fish") if shutil.which(shell)]
        met = [result for shell in shells for result in typing(binary, shell, environment)]
        met += [flood(binary, environment), *proxy(binary, environment)]
        # A recorder that stored nothing would be fast too.
        stored = sum(file.read_bytes().count(b"\n") for file in Path(home).glob(".aisessions/terminal/*.jsonl"))
        typed = len(shells) * (COMMANDS + 1) + 2 * OUTPUT_RUNS
        print(f"after {typed:,} commands: {stored:,} stored")
    return 0 if all(met) and stored == typed else 1


if __name__ == "__main__":
    sys.exit(main())
