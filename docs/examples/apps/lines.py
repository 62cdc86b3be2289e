#!/usr/bin/env python3
"""Drops each line of standard input into a project's inbox: lines.py PROJECT"""

import json
import os
import sys
import uuid
from pathlib import Path


def drop(inbox: Path, text: str) -> None:
    event = {
        "type": "message.received",
        "source": "python",
        "session_id": "me",
        "payload": {"text": text},
    }
    name = f"event_python_{uuid.uuid4().hex}.json"
    # Myelin ignores a hidden name, so it sees the whole event or nothing.
    draft = inbox / f".{name}"
    with draft.open("x", encoding="utf-8") as file:
        json.dump(event, file)
        file.flush()
        os.fsync(file.fileno())
    draft.rename(inbox / name)


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit("usage: lines.py PROJECT")
    inbox = Path(sys.argv[1], "data", "kernel", "inbox")
    if not inbox.is_dir():
        sys.exit(f"there is no {inbox}; make a project with `myelin init`")
    for line in sys.stdin:
        if text := line.strip():
            drop(inbox, text)


if __name__ == "__main__":
    main()
