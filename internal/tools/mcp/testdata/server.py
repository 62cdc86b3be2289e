"""A server on whichever release of mcp is installed. Run it with a transport."""

import asyncio
import importlib
import socket
import sys
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any, Literal


@dataclass
class Address:
    street: str
    floor: int = 0


def order(
    what: str,
    count: int = 1,
    size: Literal["small", "large"] = "small",
    day: date | None = None,
    address: Address | None = None,
) -> str:
    """Orders something."""
    return f"{what} {count} {size} {day} {address}"


async def linger(begun: str) -> str:
    """Makes a file, and never answers."""
    await asyncio.to_thread(Path(begun).touch)
    await asyncio.Event().wait()
    return ""


def new_server() -> Any:
    try:
        return importlib.import_module("mcp.server.mcpserver").MCPServer("shop")
    except ImportError:
        return importlib.import_module("mcp.server.fastmcp").FastMCP("shop")


def main(transport: str) -> None:
    server = new_server()
    server.add_tool(order)
    server.add_tool(linger)
    if transport == "stdio":
        server.run()
        return
    app = server.sse_app() if transport == "sse" else server.streamable_http_app()
    listener = socket.create_server(("127.0.0.1", 0))
    print(listener.getsockname()[1], flush=True)
    uvicorn = importlib.import_module("uvicorn")
    uvicorn.Server(uvicorn.Config(app, log_level="error")).run([listener])


if __name__ == "__main__":
    main(sys.argv[1])
