#!/usr/bin/env python3
"""A persistent worker that counts the words of {"title": ..., "body": ...}.

To make your own, change the two types, the handshake and handle().
docs/programs.md describes the protocol.
"""

import hashlib
import json
import sys
from pathlib import Path
from typing import TypedDict


class Article(TypedDict):
    title: str
    body: str


class Count(TypedDict):
    title: str
    words: int


# Myelin enforces the schemas, so handle() can trust its argument's type.
HANDSHAKE = {
    "protocol": 1,
    "name": "word_count",
    "input_schema": {
        "type": "object",
        "required": ["title", "body"],
        "properties": {"title": {"type": "string"}, "body": {"type": "string"}},
    },
    "output_schema": {
        "type": "object",
        "required": ["title", "words"],
        "properties": {"title": {"type": "string"}, "words": {"type": "integer"}},
    },
}


def handle(article: Article) -> Count:
    return {"title": article["title"], "words": len(article["body"].split())}


class File(TypedDict):
    path: str
    sha256: str


class Content(TypedDict, total=False):
    text: str
    file: File


class Request(Content):
    id: str
    path: str
    key: str
    dir: str


def read(request: Request) -> bytes:
    if "text" in request:
        return request["text"].encode()
    data = Path(request["file"]["path"]).read_bytes()
    if hashlib.sha256(data).hexdigest() != request["file"]["sha256"]:
        raise ValueError("the input file does not match its sha256")
    return data


def send(message: object) -> None:
    print(json.dumps(message), file=sys.__stdout__, flush=True)


def main() -> None:
    sys.stdout = sys.stderr  # a print() then goes to the log, and breaks nothing
    send(HANDSHAKE)
    for line in sys.stdin.buffer:
        request: Request = json.loads(line)
        try:
            count = handle(json.loads(read(request)))
            send(
                {
                    "id": request["id"],
                    "text": json.dumps(count, ensure_ascii=False) + "\n",
                }
            )
        except Exception as error:  # noqa: BLE001 - one bad input must not end the worker
            send({"id": request["id"], "error": repr(error)})


if __name__ == "__main__":
    main()
