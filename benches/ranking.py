#!/usr/bin/env python3
"""Known-item ranking: MRR@10 of search_sessions beside SQLite FTS5, on a model-labelled set.

The conversations in ranking/conversations.txt go into a scratch home, among what makes real histories hard: long
sessions of unrelated work, sessions that mention everything in passing, forks, and questions asked again. The seed is
fixed, but the filler comes from Python's standard library, so compare figures from one Python version only.
"""

import argparse
import json
import random
import re
import sqlite3
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent / "ranking"))

from history import Question, Session, build_history, save

SEED = 1
DEPTH = 10
RESAMPLES = 10_000

Rankings = list[list[str]]


def ask_aisessions(binary: Path, home: Path, questions: list[Question]) -> Rankings:
    command = [str(binary.resolve()), "--home", str(home)]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, encoding="utf-8", env={"HOME": str(home)}) as server:

        def send(**message: object) -> None:
            print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)

        assert server.stdout
        client = {"name": "ranking", "version": "1"}
        greeting = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}
        send(id=0, method="initialize", params=greeting)
        server.stdout.readline()
        send(method="notifications/initialized")
        rankings = []
        for number, question in enumerate(questions, 1):
            arguments = {"query": question.text, "limit": DEPTH}
            send(id=number, method="tools/call", params={"name": "search_sessions", "arguments": arguments})
            response = json.loads(server.stdout.readline())
            if "error" in response or response["result"].get("isError"):
                sys.exit(f"{question.text!r} failed: {response}")
            reply = json.loads(response["result"]["content"][0]["text"])
            if reply.get("warnings"):
                sys.exit(f"the history was not read whole: {reply['warnings']}")
            rankings.append([match["session"]["id"] for match in reply["matches"]])
    return rankings


def documents(sessions: list[Session], *, whole: bool, output: bool) -> Iterator[tuple[str, str]]:
    """Each session, or each message. As in aisessions, a message that a fork repeats belongs to the original."""
    seen: set[str] = set()
    for session in sessions:
        texts = [session.title] if session.title else []
        for entry in session.entries:
            if entry.uuid not in seen and (output or entry.message.kind != "O"):
                texts.append(entry.message.text)
            seen.add(entry.uuid)
        yield from ((session.id, text) for text in (["\n".join(texts)] if whole else texts))


def ask_fts5(rows: Iterator[tuple[str, str]], questions: list[Question]) -> Rankings:
    """Sessions in the order of their best document."""
    database = sqlite3.connect(":memory:")
    database.execute("CREATE VIRTUAL TABLE docs USING fts5(session UNINDEXED, body, tokenize='porter unicode61')")
    database.executemany("INSERT INTO docs VALUES (?, ?)", rows)
    rankings = []
    for question in questions:
        query = " OR ".join(f'"{word}"' for word in re.findall(r"\w+", question.text))
        found = database.execute("SELECT session FROM docs WHERE docs MATCH ? ORDER BY bm25(docs)", [query])
        rankings.append(list(dict.fromkeys(session for (session,) in found))[:DEPTH])
    database.close()
    return rankings


def reciprocal_ranks(questions: list[Question], rankings: Rankings) -> list[float]:
    pairs = zip(questions, rankings, strict=True)
    return [1 / (ranking.index(q.answer) + 1) if q.answer in ranking else 0.0 for q, ranking in pairs]


def difference(ours: list[float], theirs: list[float]) -> str:
    """The mean difference, with a 95% interval from a paired bootstrap over questions."""
    gaps = [a - b for a, b in zip(ours, theirs, strict=True)]
    rng = random.Random(SEED)
    means = [statistics.fmean(rng.choices(gaps, k=len(gaps))) for _ in range(RESAMPLES)]
    cuts = statistics.quantiles(means, n=40)
    return f"{statistics.fmean(gaps):+.3f} [{cuts[0]:+.3f}, {cuts[-1]:+.3f}]"


def print_row(name: str, questions: list[Question], ranks: list[float], note: str = "") -> None:
    splits = [[r for q, r in zip(questions, ranks, strict=True) if q.split == split] for split in ("tune", "test")]
    figures = "".join(f"{statistics.fmean(part):7.3f}" for part in [*splits, ranks])
    print(f"{name:36}{figures}  {note}".rstrip())


def print_misses(sessions: list[Session], questions: list[Question], rankings: Rankings) -> None:
    labels = {session.id: f"{session.id[:8]} {session.label}" for session in sessions}
    for question, ranking in zip(questions, rankings, strict=True):
        if question.split == "tune" and ranking[:1] != [question.answer]:
            rank = ranking.index(question.answer) + 1 if question.answer in ranking else "-"
            print(f"\n{rank:>2} {question.text}\n   wanted {labels[question.answer]}")
            print(f"   first  {labels[ranking[0]] if ranking else 'nothing'}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path)
    parser.add_argument("--keep", type=Path, metavar="DIR", help="build the home in this new folder, and keep it")
    parser.add_argument("--misses", action="store_true", help="list the tune questions that are not ranked first")
    options = parser.parse_args()
    if not options.binary.is_file():
        parser.error(f"{options.binary} is not a file")
    if options.keep and options.keep.exists() and (options.keep.is_file() or any(options.keep.iterdir())):
        parser.error(f"--keep needs a new or empty folder, and {options.keep} is neither")

    sessions, questions = build_history(random.Random(SEED))
    with tempfile.TemporaryDirectory() as scratch:
        home = (options.keep or Path(scratch)).resolve()
        size = sum(save(session, home) for session in sessions)
        rankings = ask_aisessions(options.binary, home, questions)

    messages = sum(len(session.entries) for session in sessions)
    print(f"{len(questions)} model-labelled questions about {len({q.answer for q in questions})} conversations")
    print(f"{len(sessions)} sessions, {messages} messages, {size / 1e6:.1f} MB")
    print(f"Python {sys.version.split()[0]}, SQLite {sqlite3.sqlite_version}\n")
    print(f"{f'MRR@{DEPTH}':36}   tune   test    all  aisessions minus this, on all [95%]")
    ours = reciprocal_ranks(questions, rankings)
    print_row("aisessions", questions, ours)
    # aisessions looks in tool output for rare terms only, so FTS5 gets a go both without and with it.
    for output in (False, True):
        for whole in (True, False):
            rows = documents(sessions, whole=whole, output=output)
            theirs = reciprocal_ranks(questions, ask_fts5(rows, questions))
            name = f"FTS5, {'whole session' if whole else 'best message'}{', with output' if output else ''}"
            print_row(name, questions, theirs, difference(ours, theirs))
    if options.misses:
        print_misses(sessions, questions, rankings)


if __name__ == "__main__":
    main()
