"""Turns conversations.txt into a history of Claude Code sessions, with the distractions that real ones have."""

import ast
import json
import random
import re
import sysconfig
import uuid
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import NamedTuple

START = datetime(2026, 1, 5, 9, tzinfo=UTC)
NOISY_SESSIONS = 12
FORKS = 18
REPEATS = 36
ASIDES = ("Unrelated, but remind me later about {}.", "Not now: {}.", "Also on the backlog: {}.", "I left {} alone.")
NON_ANSWERS = ("I don't have that earlier conversation. Can you paste the details?", "Which branch should I look at?")


class Message(NamedTuple):
    kind: str  # Its mark in conversations.txt.
    text: str


class Entry(NamedTuple):
    uuid: str
    time: datetime
    message: Message


class Question(NamedTuple):
    text: str
    split: str
    answer: str


@dataclass
class Conversation:
    topic: str
    split: str
    project: str
    title: str
    messages: list[Message] = field(default_factory=list)
    questions: list[str] = field(default_factory=list)


@dataclass
class Session:
    id: str
    label: str
    project: str
    title: str
    entries: list[Entry]


def read_conversations() -> list[Conversation]:
    conversations: list[Conversation] = []
    topic = split = ""
    for line in Path(__file__).with_name("conversations.txt").read_text(encoding="utf-8").splitlines():
        mark, _, text = line.partition(" ")
        if mark == "=":
            topic, split = text.split()
        elif mark == "@":
            project, _, title = text.partition(" ")
            conversations.append(Conversation(topic, split, project, title))
        elif mark == "?":
            conversations[-1].questions.append(text)
        elif mark in {"U", "A", "T", "$", "E", "O"}:
            conversations[-1].messages.append(Message(mark, text.replace("\\n", "\n")))
        elif mark not in {"", "#"}:
            raise ValueError(f"unknown mark in conversations.txt: {line}")
    return conversations


def read_filler() -> list[list[Message]]:
    """A turn of unrelated work for each documented function in the standard library, module by module."""
    turns = []
    for path in sorted(Path(sysconfig.get_path("stdlib")).glob("[a-z]*.py")):
        source = path.read_text(encoding="utf-8")
        lines = source.split("\n")
        for node in ast.walk(ast.parse(source)):
            if isinstance(node, ast.FunctionDef) and len(doc := ast.get_docstring(node) or "") > 80:
                summary, _, details = doc.partition("\n")
                code = lines[node.lineno - 1 : node.end_lineno]
                turns.append(
                    [
                        Message("U", f"Next, {node.name}: {summary}"),
                        Message("$", f"grep -n -A{len(code)} 'def {node.name}' {path.name}"),
                        Message("O", "\n".join(code)),
                        Message("E", path.name + " " + "\n".join(code[-8:])),
                        Message("A", details.strip() or summary),
                    ]
                )
    return turns


def build_history(rng: random.Random) -> tuple[list[Session], list[Question]]:
    """The sessions, each original ahead of its forks, and the questions."""
    conversations, filler = read_conversations(), read_filler()
    sessions: list[Session] = []

    def new_id() -> str:
        return str(uuid.UUID(int=rng.getrandbits(128), version=4))

    def work(least: int, most: int) -> list[Message]:
        count = rng.randint(least, most)
        first = rng.randrange(len(filler) - count)
        return [message for turn in filler[first : first + count] for message in turn]

    def add(label: str, project: str, title: str, messages: list[Message], after: Session | None = None) -> Session:
        start = (after.entries[-1].time if after else START) + timedelta(
            hours=rng.randint(1, 24 * (30 if after else 120))
        )
        entries = [Entry(new_id(), start + timedelta(seconds=20 * n), message) for n, message in enumerate(messages)]
        sessions.append(Session(new_id(), label, project, title, entries))
        return sessions[-1]

    def aside() -> Message:
        """A few words from one conversation, too few to answer anything."""
        spoken = [message.text for message in rng.choice(conversations).messages if message.kind in "UA"]
        words = re.findall(r"[A-Za-z]{4,}", " ".join(spoken))
        return Message(rng.choice("UA"), rng.choice(ASIDES).format(" ".join(rng.sample(words, 3))))

    buried = rng.sample(conversations, len(conversations) // 3)
    targets = []
    for conversation in conversations:
        label, title, messages = conversation.topic, conversation.title, conversation.messages
        if conversation in buried:
            # A long session is named after how it began.
            messages = work(15, 60) + messages + work(15, 60)
            label, title = f"{label}, buried", messages[0].text[:60] if title else ""
        targets.append((conversation, add(label, conversation.project, title, messages)))
    questions = [Question(text, c.split, session.id) for c, session in targets for text in c.questions]

    for _ in range(NOISY_SESSIONS):
        messages = [message for _ in range(rng.randint(40, 120)) for message in [*work(1, 2), aside()]]
        add("noisy", rng.choice(conversations).project, "", messages)
    for conversation, original in rng.sample(targets, FORKS):
        follow_up = Message("U", f"Leave the {conversation.topic} change as it is, and try something else.")
        fork = add(f"fork of {original.id[:8]}", original.project, original.title, [follow_up, *work(1, 3)], original)
        fork.entries[:0] = original.entries
    for conversation, original in rng.sample(targets, REPEATS):
        # Either the first prompt again, or the very words that are later searched for.
        asked = rng.choice([conversation.messages[0].text, rng.choice(conversation.questions)])
        messages = [Message("U", asked), Message("A", rng.choice(NON_ANSWERS))]
        add(f"repeat of {original.id[:8]}", original.project, "", messages, original)
    return sessions, questions


def content(entry: Entry, previous: str | None) -> object:
    kind, text = entry.message
    call = {"type": "tool_use", "id": f"toolu_{entry.uuid}"}
    path, _, new_text = text.partition(" ")
    blocks: dict[str, object] = {
        "A": {"type": "text", "text": text},
        "T": {"type": "thinking", "thinking": text, "signature": "c2ln"},
        "$": {**call, "name": "Bash", "input": {"command": text}},
        "E": {**call, "name": "Edit", "input": {"file_path": path, "old_string": "", "new_string": new_text}},
        "O": {"tool_use_id": f"toolu_{previous}", "type": "tool_result", "content": text},
    }
    return text if kind == "U" else [blocks[kind]]


def save(session: Session, home: Path) -> int:
    """Writes the transcript with Claude Code's order of keys, and returns its size."""
    records: list[dict[str, object]] = []
    previous = None
    for entry in session.entries:
        body = content(entry, previous)
        fields: dict[str, object]
        if entry.message.kind in "UO":
            fields = {"type": "user", "message": {"role": "user", "content": body}}
        else:
            message = {"id": f"msg_{entry.uuid}", "role": "assistant", "model": "claude-opus", "content": body}
            fields = {"message": message, "type": "assistant"}
        time = entry.time.strftime("%Y-%m-%dT%H:%M:%S.000Z")
        common = {"uuid": entry.uuid, "timestamp": time, "cwd": f"/home/dev/{session.project}", "sessionId": session.id}
        records.append({"parentUuid": previous, "isSidechain": False, **fields, **common})
        previous = entry.uuid
    if session.title:
        records.append({"type": "ai-title", "aiTitle": session.title, "sessionId": session.id})
    path = home / ".claude" / "projects" / f"-home-dev-{session.project}" / f"{session.id}.jsonl"
    path.parent.mkdir(parents=True, exist_ok=True)
    return path.write_bytes("".join(json.dumps(record, separators=(",", ":")) + "\n" for record in records).encode())
