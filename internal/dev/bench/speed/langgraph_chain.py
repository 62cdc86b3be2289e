"""LangGraph behind a file watcher: langgraph_chain.py INBOX HOP [HOP...].

Each file in INBOX starts a thread of a graph, whose nodes each copy it to a HOP.
"""

import multiprocessing
import os
import zlib
from collections.abc import Callable
from itertools import pairwise
from multiprocessing.synchronize import Barrier
from pathlib import Path
from sys import argv
from typing import TypedDict

from inotify_simple import INotify, flags  # type: ignore
from langgraph.checkpoint.sqlite import SqliteSaver  # type: ignore
from langgraph.graph import END, START, StateGraph  # type: ignore


class Event(TypedDict):
    name: str
    content: bytes


def writer(folder: Path) -> Callable[[Event], None]:
    def write(state: Event) -> None:
        staged = folder / f".{state['name']}"
        staged.write_bytes(state["content"])
        staged.rename(folder / state["name"])

    return write


def serve(shard: int, shards: int, ready: Barrier) -> None:
    inbox, *hops = map(Path, argv[1:])
    builder = StateGraph(Event)
    for hop in hops:
        builder.add_node(hop.name, writer(hop))
    for before, after in pairwise([START, *(hop.name for hop in hops), END]):
        builder.add_edge(before, after)

    with SqliteSaver.from_conn_string(f"checkpoints-{shard}.db") as saver:
        saver.setup()
        graph = builder.compile(checkpointer=saver)
        watch = INotify()
        watch.add_watch(inbox, flags.MOVED_TO | flags.CLOSE_WRITE)
        ready.wait()
        # One at a time: threads only contend for the interpreter and the saver's lock.
        while True:
            for name in (change.name for change in watch.read()):
                if zlib.crc32(name.encode()) % shards == shard:
                    event = Event(name=name, content=(inbox / name).read_bytes())
                    config = {"configurable": {"thread_id": name}}
                    graph.invoke(event, config, durability="sync")


def main() -> None:
    # One interpreter uses one core, and one database takes one writer at a time.
    shards = len(os.sched_getaffinity(0))
    forking = multiprocessing.get_context("fork")
    ready = forking.Barrier(shards, action=lambda: print("running", flush=True))
    for shard in range(1, shards):
        forking.Process(target=serve, args=(shard, shards, ready), daemon=True).start()
    serve(0, shards, ready)


if __name__ == "__main__":
    main()
