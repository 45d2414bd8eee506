#!/usr/bin/env python3
"""Time each question against `rg -i -c` over the same generated home, through the CLI and through MCP.

A figure is the median of the ratios in alternating runs. Needs rg, and zstd for the shape of that name.
"""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from histories import RARE_WORD, SHAPES, Writer

THREE = "socket timeout cookie"
# A name, a tool, its arguments, and what rg counts.
QUESTIONS: list[tuple[str, str, dict[str, object], str]] = [
    ("rare word", "search_sessions", {"query": RARE_WORD}, RARE_WORD),
    ("three words", "search_sessions", {"query": THREE}, THREE.replace(" ", "|")),
    ("common words", "search_sessions", {"query": "file error value"}, "file|error|value"),
    ("one project", "search_sessions", {"query": THREE, "project_path": "/home/dev/project0"}, THREE.replace(" ", "|")),
    ("two weeks", "search_sessions", {"query": THREE, "since": "14d"}, THREE.replace(" ", "|")),
    ("file", "search_sessions", {"file": "src/main.rs"}, "main.rs"),
    ("list", "list_sessions", {}, RARE_WORD),
    ("sources", "list_available_sources", {}, RARE_WORD),
    ("projects", "list_projects", {}, RARE_WORD),
    ("memories", "list_memories", {}, RARE_WORD),
    ("last page", "get_session", {"from_end": True}, RARE_WORD),
    ("handoff", "get_handoff", {}, RARE_WORD),
    ("stats", "get_stats", {}, RARE_WORD),
]

# The commands that are no tool, timed with --commands. SESSION stands for the session that has the rare word.
COMMANDS = [
    ["show", "SESSION"],
    ["export", "SESSION"],
    ["export", "SESSION", "--format", "html"],
    ["export", "--all"],
    ["resume", "SESSION", "--print"],
    ["context", "--project", "/home/dev/project0"],
    ["doctor"],
    ["setup"],
]


class Server:
    def __init__(self, command: list[str]) -> None:
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env={})
        client = {"name": "bench", "version": "1"}
        self.request("initialize", {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client})
        self.send({"method": "notifications/initialized"})

    def send(self, message: dict[str, object]) -> None:
        assert self.process.stdin
        self.process.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
        self.process.stdin.flush()

    def request(self, method: str, params: dict[str, object]) -> bytes:
        assert self.process.stdout
        self.send({"id": 1, "method": method, "params": params})
        return self.process.stdout.readline()

    def call(self, tool: str, arguments: dict[str, object]) -> str:
        result = json.loads(self.request("tools/call", {"name": tool, "arguments": arguments}))["result"]
        if result.get("isError"):
            sys.exit(f"{tool}: {result}")
        return str(result["content"][0]["text"])

    def milliseconds_to_stop(self) -> float:
        """From a cancellation until the process last uses the processor."""
        def busy() -> int:
            # Linux's clock for a process's processor time, which counts its ended threads too.
            return time.clock_gettime_ns(~self.process.pid << 3 | 2)

        call = {"name": "search_sessions", "arguments": {"query": "the", "in": ["tool_output"]}}
        self.send({"id": "long", "method": "tools/call", "params": call})
        time.sleep(0.05)
        self.send({"method": "notifications/cancelled", "params": {"requestId": "long"}})
        start = last = time.perf_counter()
        used = busy()
        while time.perf_counter() - last < 0.3:
            time.sleep(0.002)
            if (now := busy()) - used > 200_000:
                used, last = now, time.perf_counter()
        return (last - start) * 1000

    def peak_megabytes(self) -> float:
        return int(Path(f"/proc/{self.process.pid}/status").read_text().split("VmHWM:")[1].split()[0]) / 1024


def home_of(shape: str, seed: int) -> Path:
    """Kept in the temporary folder for the next run."""
    home = Path(tempfile.gettempdir()) / f"aisessions-bench-{shape}-{seed}"
    if not (home / "done").exists():
        shutil.rmtree(home, ignore_errors=True)
        write, megabytes = SHAPES[shape]
        write(Writer(home, seed), megabytes * 1_000_000)
        (home / "done").touch()
        os.sync()
    return home


def evict(home: Path) -> None:
    for file in filter(Path.is_file, home.rglob("*")):
        with file.open("rb") as opened:
            os.posix_fadvise(opened.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def measure(binary: str, shape: str, options: argparse.Namespace) -> None:
    home = home_of(shape, options.seed)

    def seconds(action: Callable[[], object]) -> float:
        if options.cold:
            evict(home)
        start = time.perf_counter()
        action()
        return time.perf_counter() - start

    server = Server([binary, "--home", str(home)])
    found = json.loads(server.call("search_sessions", {"query": RARE_WORD}))
    if found["total_hits"] != 1:
        sys.exit(f"{shape}: the planted word has {found['total_hits']} hits")
    session = {"session_id": found["matches"][0]["session"]["id"]}
    print(f"{shape:16}{'rg ms':>8}{'CLI ms':>8}{'CLI':>7}{'MCP':>7}")
    for name, tool, given, pattern in QUESTIONS:
        if options.only and name not in options.only:
            continue
        arguments = given | session if tool in ("get_session", "get_handoff") else given
        rg = ["rg", "-uuu", "-a", "-i", "-c", *(["-z"] if shape == "zstd" else []), pattern, str(home)]
        cli = [binary, "--home", str(home), "call", tool, json.dumps(arguments)]
        actions: list[Callable[[], object]] = [
            partial(subprocess.run, rg, stdout=subprocess.PIPE, check=False),
            partial(subprocess.run, cli, stdout=subprocess.PIPE, check=True, env={}),
            partial(server.call, tool, arguments),
        ]
        runs = [[seconds(action) for action in actions] for _ in range(options.runs)]
        times = [statistics.median(run[place] for run in runs) * 1000 for place in (0, 1)]
        ratios = [statistics.median(run[place] / run[0] for run in runs) for place in (1, 2)]
        print(f"  {name:14}{times[0]:8.0f}{times[1]:8.0f}{ratios[0]:7.2f}{ratios[1]:7.2f}", flush=True)
    for words in COMMANDS if options.commands else []:
        command = [binary, "--home", str(home), *(word.replace("SESSION", session["session_id"]) for word in words)]
        run = partial(subprocess.run, command, input=b"", capture_output=True, check=True, env={})
        print(f"  {' '.join(words):38}{statistics.median(seconds(run) for _ in range(options.runs)) * 1000:8.0f} ms")
    print(f"  peak {server.peak_megabytes():.0f} MB; a cancelled scan stops in {server.milliseconds_to_stop():.0f} ms")
    server.process.kill()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path)
    parser.add_argument("shapes", nargs="*", default=["mixed"], help=f"any of {', '.join(SHAPES)}")
    parser.add_argument("--only", action="append", help="only this question; may be repeated")
    parser.add_argument("--commands", action="store_true", help="also time the commands that are no tool")
    parser.add_argument("--cold", action="store_true", help="drop the home from the page cache before each run")
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    for shape in options.shapes:
        measure(str(options.binary.resolve()), shape, options)


if __name__ == "__main__":
    main()
