"""deploy/engine/firewall.sh, between three network namespaces of the test's own."""

import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.docker_engine import why_unavailable
from tests.support.environment import ADMIN_PATH

FIREWALL = Path(__file__).parents[2] / "deploy/engine/firewall.sh"
# No link leads out of them. The script's own namespace is the worker's.
# `outside` has a private address, an allowed one and a public one.
NETWORK = """
mount -t tmpfs tmpfs /run
ip link set lo up
for link in sandbox:172.18.0 outside:10.9.0; do
    name=${link%:*} net=${link#*:}
    ip netns add $name
    ip link add $name type veth peer name eth0 netns $name
    ip address add $net.1/24 dev $name
    ip link set $name up
    ip -n $name address add $net.2/24 dev eth0
    ip -n $name link set eth0 up
    ip -n $name route add default via $net.1
done
ip -n outside address add 10.9.0.3/24 dev eth0
ip -n outside address add 203.0.113.1/32 dev eth0
ip route add default via 10.9.0.2
echo 1 > /proc/sys/net/ipv4/ip_forward
SANDBOX_ALLOWED_NETWORKS=10.9.0.3 sh "$1"
SANDBOX_ALLOWED_NETWORKS=10.9.0.3 sh "$1"
exec "$2" -c "$3"
"""
TRY_ALL = """
import ctypes, select, socket

def at(place):
    namespace = own if place == "worker" else open(f"/run/netns/{place}")
    assert ctypes.CDLL(None).setns(namespace.fileno(), 0) == 0

own = open("/proc/thread-self/ns/net")
listeners = [socket.create_server(("", 7865))]
at("outside")
listeners += [socket.create_server(("", port)) for port in (53, 443, 7233)]
calls = {}
for place in ("sandbox", "worker"):
    at(place)
    for host, port in [*((host, port) for host in ("10.9.0.2", "10.9.0.3", "203.0.113.1") for port in (7233, 443, 53)),
                       ("172.18.0.1", 7865)]:
        call = socket.socket()
        call.setblocking(False)
        call.connect_ex((host, port))
        calls[call] = f"{place} {host}:{port}"
while connected := select.select([], calls, [], 0.5)[1]:
    for call in connected:
        del calls[call]
print(*calls.values(), sep="\\n")
"""


def test_a_sandbox_reaches_its_worker_names_and_the_internet_but_never_temporal():
    if reason := why_unavailable():
        pytest.skip(reason)
    command = ["unshare", "--net", "--mount", "sh", "-ec", NETWORK, "sh", FIREWALL, sys.executable, TRY_ALL]

    done = subprocess.run(command, env={"PATH": ADMIN_PATH}, capture_output=True, text=True)

    unanswered = ("10.9.0.2:7233", "10.9.0.2:443", "10.9.0.3:7233", "203.0.113.1:7233")
    assert done.stdout.splitlines() == [f"sandbox {address}" for address in unanswered], done.stderr
