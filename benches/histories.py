"""Generated homes of the shapes that real histories take. The text comes from Python's own standard library."""

import base64
import json
import os
import random
import sqlite3
import subprocess
import sysconfig
import time
import uuid
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from pathlib import Path

RARE_WORD = "quokkatide"
PROJECTS = 25
YEAR = 365 * 86400
Turn = tuple[str, str, str, str]  # prompt, command, output, reply


def compact(value: object) -> str:
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False)


def stamp(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).strftime("%Y-%m-%dT%H:%M:%S.000Z")


class Writer:
    def __init__(self, home: Path, seed: int) -> None:
        self.home, self.rng = home, random.Random(seed)
        library = sorted(Path(sysconfig.get_path("stdlib")).glob("*.py"))
        self.corpus = "".join(path.read_text(errors="ignore") for path in library)
        self.blob = base64.b64encode(self.rng.randbytes(300_000)).decode()
        self.has_planted = False

    def text(self, typical: int) -> str:
        length = 1 + min(int(typical * self.rng.lognormvariate(-0.5, 1)), 40 * typical)
        start = self.rng.randrange(len(self.corpus) - length)
        return "x" + self.corpus[start : start + length]

    def name(self) -> str:
        return str(uuid.UUID(int=self.rng.getrandbits(128), version=4))

    def place(self) -> tuple[str, str, float]:
        """A session's id, project and start."""
        project = f"/home/dev/project{self.rng.randrange(PROJECTS)}"
        return self.name(), project, time.time() - 86400 - self.rng.random() * YEAR

    def turns(self, count: int) -> Iterator[Turn]:
        """Most turns carry on with no new prompt, as an agent's do."""
        for number in range(count):
            prompt = self.text(200) if number % 8 == 0 else ""
            if number == count - 1 and not self.has_planted:
                prompt, self.has_planted = f"what about {RARE_WORD}?", True
            yield prompt, self.text(300), self.text(3000), self.text(200)

    def save(self, path: str, lines: Iterator[str], when: float) -> Path:
        file = self.home / path
        file.parent.mkdir(parents=True, exist_ok=True)
        with file.open("w") as out:
            out.writelines(f"{line}\n" for line in lines)
        os.utime(file, (when + 3600, when + 3600))
        return file

    def claude(self, count: int, ballast: bool = False) -> Path:
        session, project, start = self.place()

        def record(body: dict[str, object], **more: object) -> str:
            ids = {"uuid": self.name(), "timestamp": stamp(start), **more, "cwd": project, "sessionId": session}
            return compact({"parentUuid": self.name(), "isSidechain": False, **body, **ids})

        def user(content: object, **more: object) -> str:
            return record({"type": "user", "message": {"role": "user", "content": content}}, **more)

        def model(block: object) -> str:
            usage = {"input_tokens": 5, "cache_read_input_tokens": 30000, "output_tokens": 200}
            message = {"model": "claude", "id": self.name(), "role": "assistant", "content": [block], "usage": usage}
            return record({"message": message, "type": "assistant"})

        def lines() -> Iterator[str]:
            for prompt, command, output, reply in self.turns(count):
                call = self.name()
                if prompt:
                    yield user(prompt)
                yield model({"type": "tool_use", "id": call, "name": "Bash", "input": {"command": command}})
                yield user([{"tool_use_id": call, "type": "tool_result", "content": output}], toolUseResult=output)
                yield model({"type": "text", "text": reply})
                if ballast:
                    source = {"type": "base64", "media_type": "image/png", "data": self.blob}
                    yield user([{"type": "image", "source": source}, {"type": "text", "text": self.text(50)}])
                    yield record({"type": "progress", "data": {"normalizedMessages": [output] * 100}})

        return self.save(f".claude/projects/{project.replace('/', '-')}/{session}.jsonl", lines(), start)

    def codex(self, count: int) -> Path:
        thread, project, start = self.place()

        def record(kind: str, **payload: object) -> str:
            return compact({"timestamp": stamp(start), "type": kind, "payload": payload})

        def lines() -> Iterator[str]:
            yield record("session_meta", id=thread, cwd=project, base_instructions={"text": self.corpus[:20000]})
            for prompt, command, output, reply in self.turns(count):
                call, item = self.name(), "response_item"
                if prompt:
                    yield record(item, type="message", role="user", content=[{"type": "input_text", "text": prompt}])
                    yield record("event_msg", type="user_message", message=prompt)
                yield record(item, type="reasoning", summary=[], content=None, encrypted_content=self.blob[:1500])
                arguments = compact({"cmd": command})
                yield record(item, type="function_call", name="exec_command", arguments=arguments, call_id=call)
                yield record("event_msg", type="exec_command_end", aggregated_output=output)
                yield record(item, type="function_call_output", call_id=call, output=output)
                yield record(item, type="message", role="assistant", content=[{"type": "output_text", "text": reply}])

        return self.save(f".codex/sessions/2026/01/01/rollout-2026-01-01T00-00-00-{thread}.jsonl", lines(), start)

    def gemini_document(self, count: int) -> Path:
        session, _, start = self.place()
        messages: list[object] = []
        for prompt, command, output, reply in self.turns(count):
            if prompt:
                messages.append({"id": self.name(), "timestamp": stamp(start), "type": "user", "content": prompt})
            result = [{"functionResponse": {"response": {"output": output}}}]
            call = {"id": "c", "name": "run_shell_command", "args": {"command": command}, "result": result}
            head = {"id": self.name(), "timestamp": stamp(start), "type": "gemini"}
            messages.append({**head, "content": reply, "toolCalls": [{**call, "resultDisplay": output}]})
        self.save(".gemini/tmp/project0/.project_root", iter(["/home/dev/project0"]), start)
        document = json.dumps({"sessionId": session, "messages": messages}, indent=2)
        return self.save(f".gemini/tmp/project0/chats/session-{session}.json", iter([document]), start)

    def opencode_messages(self, count: int) -> Iterator[tuple[str, list[dict[str, object]]]]:
        for prompt, command, output, reply in self.turns(count):
            if prompt:
                yield "user", [{"type": "text", "text": prompt}]
            state = {"status": "completed", "input": {"command": command}, "output": output}
            tool: dict[str, object] = {"type": "tool", "tool": "bash", "callID": self.name(), "state": state}
            yield "assistant", [{"type": "step-start"}, tool, {"type": "text", "text": reply}]

    def opencode_tree(self, count: int) -> None:
        session, project, start = self.place()
        storage = ".local/share/opencode/storage"
        self.save(f"{storage}/session/global/{session}.json", iter([compact({"directory": project})]), start)
        for number, (role, parts) in enumerate(self.opencode_messages(count)):
            message, header = self.name(), {"role": role, "time": {"created": int(start * 1000) + number}}
            self.save(f"{storage}/message/{session}/{message}.json", iter([json.dumps(header, indent=2)]), start)
            for place, part in enumerate(parts):
                self.save(f"{storage}/part/{message}/{place}.json", iter([json.dumps(part, indent=2)]), start)
        os.utime(self.home / storage / "message" / session, (start + 3600, start + 3600))

    def opencode_database(self, size: int, version: int) -> None:
        """As in real ones, three quarters of it is the `event` table."""
        file = self.save(".local/share/opencode/opencode.db", iter([]), 0)
        database = sqlite3.connect(file)
        sessions = "session" if version == 1 else "session_v2"
        database.executescript(f"""
            CREATE TABLE {sessions} (id TEXT PRIMARY KEY, directory, time_created);
            CREATE TABLE event (data);
            CREATE TABLE message (id TEXT PRIMARY KEY, session_id TEXT, time_created INTEGER, data);
            CREATE INDEX by_session ON message (session_id, time_created, id);
            CREATE TABLE part (id TEXT, message_id TEXT, data);
            CREATE INDEX by_message ON part (message_id, id);
            CREATE TABLE session_message (id TEXT, session_id TEXT, type, seq INTEGER, time_created INTEGER, data);
            CREATE INDEX by_seq ON session_message (session_id, seq);
            CREATE INDEX by_time ON session_message (session_id, time_created, id);""")
        while file.stat().st_size < size:
            session, project, start = self.place()
            database.execute(f"INSERT INTO {sessions} VALUES (?, ?, ?)", (session, project, int(start * 1000)))
            for number, (role, parts) in enumerate(self.opencode_messages(self.length())):
                message, when = self.name(), int(start * 1000) + number
                database.executemany("INSERT INTO event VALUES (?)", [(compact(parts),)] * 3)
                if version == 1:
                    row = (message, session, when, compact({"role": role}))
                    database.execute("INSERT INTO message VALUES (?, ?, ?, ?)", row)
                    rows = [(place, message, compact(part)) for place, part in enumerate(parts)]
                    database.executemany("INSERT INTO part VALUES (?, ?, ?)", rows)
                else:
                    data = compact(parts[0] if role == "user" else {"content": parts[1:]})
                    whole = (message, session, role, number, when, data)
                    database.execute("INSERT INTO session_message VALUES (?, ?, ?, ?, ?, ?)", whole)
            database.commit()
        database.execute("PRAGMA journal_mode = WAL")
        database.close()

    def length(self) -> int:
        """Turns in a session: most are short, and a few very long."""
        return 1 + min(int(self.rng.lognormvariate(3.6, 1.4)), 6000)

    def fill(self, size: int, write: Callable[[], Path]) -> list[Path]:
        files = []
        while size > 0:
            files.append(write())
            size -= files[-1].stat().st_size
        return files


def mixed(writer: Writer, size: int) -> None:
    writer.fill(size, lambda: writer.rng.choice([writer.claude, writer.codex])(writer.length()))


def tiny_sessions(writer: Writer, size: int) -> None:
    for _ in range(size // 8000):
        writer.claude(1)


def one_session(writer: Writer, size: int) -> None:
    writer.claude(size // 8000)


def pictures_and_progress(writer: Writer, size: int) -> None:
    writer.fill(size, lambda: writer.claude(10, ballast=True))


def compressed(writer: Writer, size: int) -> None:
    subprocess.run(["zstd", "-q", "--rm", *writer.fill(size, lambda: writer.codex(writer.length()))], check=True)


def opencode_tree(writer: Writer, size: int) -> None:
    for _ in range(size // 200_000):
        writer.opencode_tree(50)


def gemini_documents(writer: Writer, size: int) -> None:
    writer.fill(size, lambda: writer.gemini_document(6000))


# Each shape's writer, and its size in megabytes.
SHAPES: dict[str, tuple[Callable[[Writer, int], None], int]] = {
    "mixed": (mixed, 1000),
    "small": (mixed, 10),
    "tiny-sessions": (tiny_sessions, 240),
    "one-session": (one_session, 2000),
    "pictures": (pictures_and_progress, 1000),
    "zstd": (compressed, 1000),
    "opencode-v1": (lambda writer, size: writer.opencode_database(size, 1), 2000),
    "opencode-v2": (lambda writer, size: writer.opencode_database(size, 2), 2000),
    "opencode-tree": (opencode_tree, 50),
    "gemini-json": (gemini_documents, 400),
}
