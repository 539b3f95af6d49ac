"""The port on which agents reach their tools."""

import socket
from contextlib import ExitStack

import pytest

from activities.sandbox.listener import AgentListener
from tests.support.ports import spare_port


@pytest.fixture
def sockets():
    with ExitStack() as opened:
        yield opened


def opened(home, sockets):
    listener = AgentListener()
    listener.open(home, spare_port, sockets.enter_context)
    return listener


def test_the_port_is_kept_unless_another_program_has_taken_it(tmp_path, sockets):
    first = opened(tmp_path, sockets).url("host")
    assert opened(tmp_path, sockets).url("host") == first
    sockets.close()

    with socket.create_server(("127.0.0.1", int((tmp_path / "agent-port").read_text()))):
        second = opened(tmp_path, sockets).url("host")

    assert first != second == opened(tmp_path, sockets).url("host")


def test_only_loopback_and_the_sandboxes_subnet_are_served_also_after_a_restart(tmp_path, sockets):
    opened(tmp_path, sockets).join_bridge("127.0.0.1", "172.18.0.0/16")

    peers = ("127.0.0.1", "172.18.0.2", "172.17.0.2", "192.168.1.9")
    assert [*map(opened(tmp_path, sockets).is_sandbox, peers)] == [True, True, False, False]
