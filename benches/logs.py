#!/usr/bin/env python3
"""Times log queries on generated JSON logs, as ratios to rg and to hl or jq in the same run.

Usage: benches/logs.py BINARY [--megabytes 1000] [--runs 7] [--folder DIR]

It needs rg, GNU time, and hl or jq. Each answer is checked against the other program's, and the exit status is 1 if a
goal is missed.
"""

import argparse
import json
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

DAYS = 7
LINE_BYTES = 265
MEMORY_GOAL_MB = 100
RARE_WORD = "deadlock"
ROUTES = ["/api/cart", "/api/orders", "/api/search", "/health", "/api/users/me"]


@dataclass
class Run:
    seconds: float
    output: str


def generate(path: Path, megabytes: int) -> None:
    """Writes a week of requests as pino does, up to now."""
    dice = random.Random(1)
    lines = megabytes * 1_000_000 // LINE_BYTES
    span = DAYS * 86_400_000
    start = int(time.time() * 1000) - span
    with path.open("w") as log:
        for number in range(lines):
            roll = dice.random()
            if number % (lines // 40) == 1000:
                level, status, message = 50, 500, f"{RARE_WORD} detected on order {number}"
            elif roll < 0.01:
                level, status, message = 50, 502, f"upstream timed out after {dice.randrange(9000)} ms"
            elif roll < 0.05:
                level, status, message = 40, 404, "no such resource"
            else:
                level, status, message = 30, 200, "request completed"
            log.write(
                f'{{"level":{level},"time":{start + span * number // lines},"pid":4121,"hostname":"web-1",'
                f'"req":{{"id":"{dice.getrandbits(128):032x}","method":"GET","url":"{dice.choice(ROUTES)}",'
                f'"remoteAddress":"10.0.{number % 256}.{number % 199}","remotePort":{dice.randrange(1024, 65536)}}},'
                f'"res":{{"statusCode":{status}}},"responseTime":{dice.randrange(900)},"msg":"{message}"}}\n'
            )


def run(command: list[str]) -> Run:
    began = time.perf_counter()
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    return Run(time.perf_counter() - began, done.stdout)


def peak_megabytes(command: list[str]) -> float:
    done = subprocess.run(["time", "-f", "%M", *command], capture_output=True, text=True, check=True)
    return int(done.stderr.split()[-1]) / 1000


def measure(commands: dict[str, list[str]], runs: int) -> dict[str, Run]:
    """Takes turns, so that a busy moment slows every command alike."""
    rounds = [{name: run(command) for name, command in commands.items()} for _ in range(runs)]
    return {
        name: Run(statistics.median(it[name].seconds for it in rounds), rounds[0][name].output) for name in commands
    }


def compare(binary: str, folder: Path, megabytes: int, runs: int) -> bool:
    log = folder / "shop.log"
    if not log.exists():
        generate(log, megabytes)
    base = [binary, "--home", str(folder)]
    subprocess.run([*base, "logs", "add", "shop", str(log)], check=True, capture_output=True)

    def call(tool: str, **arguments: object) -> list[str]:
        return [*base, "call", tool, json.dumps(arguments)]

    commands = {
        "rg": ["rg", "--no-config", "-i", "-c", RARE_WORD, str(log)],
        "selective search": call("search_logs", text=RARE_WORD),
        "tail": call("tail_logs"),
        "last hour, search": call("search_logs", text="timed out", since="1h"),
        "last hour, count": call("aggregate_logs", group_by=["level"], since="1h"),
        "last hour, errors": call("recent_errors", since="1h"),
        "count by level": call("aggregate_logs", group_by=["level"]),
        "all errors": call("recent_errors"),
    }
    timed = measure(commands, runs)
    if shutil.which("hl"):
        peer, share, command = "hl", 1.0, ["hl", "-P", "--raw", "--level", "error", str(log)]
    else:
        peer, share, command = "jq", 0.1, ["jq", "-c", "select(.level >= 50)", str(log)]
    timed[peer] = run(command)

    replies = {name: json.loads(it.output) for name, it in timed.items() if name not in ("rg", peer)}
    errors = next(row["count"] for row in replies["count by level"]["rows"] if row["level"] == "error")
    if replies["selective search"]["count"] != int(timed["rg"].output):
        sys.exit("the search and rg disagree")
    if not errors == replies["all errors"]["total"] == timed[peer].output.count("\n"):
        sys.exit(f"the count and {peer} disagree")
    if not all(reply["rows"] for reply in replies.values()):
        sys.exit(f"a query found nothing: {log} is too old, so delete it")

    goals = {"selective search": ("rg", 1.25), "count by level": (peer, share), "all errors": (peer, share)}
    print(f"{log.stat().st_size / 1e6:.0f} MB; rg {timed['rg'].seconds:.3f} s, {peer} {timed[peer].seconds:.1f} s")
    all_met = True
    for name in replies:
        (other, goal), own = goals.get(name, ("rg", 0.1)), timed[name]
        ratio, memory = own.seconds / timed[other].seconds, peak_megabytes(commands[name])
        is_met = ratio <= goal and memory <= MEMORY_GOAL_MB
        all_met &= is_met
        print(
            f"{name:18} {own.seconds * 1000:6.0f} ms {memory:4.0f} MB "
            f"{ratio:6.3f} of {other} (goal {goal}) {'ok' if is_met else 'MISSED'}"
        )
    return all_met


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("binary", type=Path)
    parser.add_argument("--megabytes", type=int, default=1000)
    parser.add_argument("--runs", type=int, default=7)
    parser.add_argument("--folder", type=Path, help="keep the log here, and reuse it")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = (options.folder or Path(scratch)).resolve()
        folder.mkdir(parents=True, exist_ok=True)
        return 0 if compare(str(options.binary.resolve()), folder, options.megabytes, options.runs) else 1


if __name__ == "__main__":
    sys.exit(main())
