#!/bin/sh
# Keeps this network namespace's containers from Temporal and from private networks. Safe to repeat.
#
# A sandbox's packets leave with its worker's address, so only here can the two be told apart: a sandbox's are
# forwarded, and the worker's are not. The rules are in the mangle table, which Docker leaves alone.
#
#   SANDBOX_ALLOWED_NETWORKS   private addresses that sandboxes may reach after all, such as a package mirror's
#   SANDBOX_DENIED_NETWORKS    more that they may not, such as a cluster's ranges if those are not private
set -eu

PRIVATE="10.0.0.0/8 100.64.0.0/10 169.254.0.0/16 172.16.0.0/12 192.168.0.0/16"
TEMPORAL_PORT=7233

# For a kernel without nftables, docker:dind has the older programs here.
iptables --list --numeric >/dev/null 2>&1 || PATH=/usr/local/sbin/.iptables-legacy:$PATH

{
    echo "*mangle"
    echo ":STOKER - [0:0]"
    # A pod's network often takes smaller packets than Docker's bridges.
    echo "-A STOKER -p tcp --tcp-flags SYN,RST SYN -j TCPMSS --clamp-mss-to-pmtu"
    echo "-A STOKER -m conntrack --ctstate ESTABLISHED,RELATED -j RETURN"
    echo "-A STOKER -p tcp --dport $TEMPORAL_PORT -j DROP"
    echo "-A STOKER -p udp --dport 53 -j RETURN"
    echo "-A STOKER -p tcp --dport 53 -j RETURN"
    for network in ${SANDBOX_ALLOWED_NETWORKS:-}; do echo "-A STOKER -d $network -j RETURN"; done
    for network in $PRIVATE ${SANDBOX_DENIED_NETWORKS:-}; do echo "-A STOKER -d $network -j DROP"; done
    echo COMMIT
} | iptables-restore --noflush
iptables -t mangle -C FORWARD -j STOKER 2>/dev/null || iptables -t mangle -I FORWARD -j STOKER
