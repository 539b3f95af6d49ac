"""Joins this terminal to a shell in a sandbox."""

import json
import os
import shutil
import signal
import sys
import termios
import threading
import tty
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

from websockets.exceptions import ConnectionClosed, InvalidStatus, WebSocketException
from websockets.sync.client import ClientConnection, connect

from cli.client import ERRORS, Client
from cli.exits import Failed
from cli.terminal import say
from domain.errors import Conflict, Unavailable
from domain.network import is_loopback


def join(client: Client, path: str) -> str:
    """Returns why the shell ended."""
    with _connected(client, path) as socket, ExitStack() as stack, suppress(ConnectionClosed):
        for message in socket:
            if isinstance(message, bytes):
                sys.stdout.buffer.write(message)
                sys.stdout.buffer.flush()
                continue
            told = json.loads(message)
            match told["state"]:
                case "waiting":
                    say(told["text"])
                case "open":
                    stack.enter_context(_typing(socket))
                case "refused":
                    raise Conflict(told["text"])
                case _:
                    return str(told["text"])
    raise Unavailable("The connection to Stoker broke off, and the shell with it.")


def _connected(client: Client, path: str) -> ClientConnection:
    url, token = client.locator.locate()
    columns, rows = shutil.get_terminal_size()
    try:
        return connect(
            f"ws{url.removeprefix('http')}/api/v1{path}/terminal?columns={min(columns, 1000)}&rows={min(rows, 1000)}",
            additional_headers={"Authorization": f"Bearer {token}"},
            proxy=None if is_loopback(url) else True,
        )
    except InvalidStatus as refusal:
        answer = refusal.response
        with suppress(ValueError, KeyError, TypeError):
            raise ERRORS.get(answer.status_code, Failed)(json.loads(answer.body)["detail"]) from None
        raise Unavailable(f"{url} answered {answer.status_code}. A proxy there must pass WebSockets on.") from None
    except (OSError, WebSocketException) as error:
        raise Unavailable(f"Cannot reach Stoker at {url}: {error}.") from None


@contextmanager
def _typing(socket: ClientConnection) -> Iterator[None]:
    resized = threading.Event()

    def send_keys() -> None:
        with suppress(ConnectionClosed, OSError):
            while typed := os.read(0, 4096):
                socket.send(typed)
            socket.send(b"exit\n")

    def send_sizes() -> None:
        with suppress(ConnectionClosed):
            while resized.wait():
                resized.clear()
                columns, rows = shutil.get_terminal_size()
                socket.send(json.dumps({"columns": columns, "rows": rows}))

    with ExitStack() as stack:
        if os.isatty(0):
            stack.callback(termios.tcsetattr, 0, termios.TCSADRAIN, termios.tcgetattr(0))
            tty.setraw(0, termios.TCSADRAIN)
            signal.signal(signal.SIGWINCH, lambda *_: resized.set())
        for sender in (send_keys, send_sizes):
            threading.Thread(target=sender, daemon=True).start()
        yield
