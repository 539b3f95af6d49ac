#!/bin/sh
# Starts a worker's own Docker engine, in the image docker:dind. Arguments go to dockerd.
set -eu

sh "$(dirname "$0")/firewall.sh"
# A new volume belongs to root.
chown 1000:1000 /var/lib/stoker
# Unless `dockerd` is named, the image also opens a TCP port, which sandboxes could reach.
exec dockerd-entrypoint.sh dockerd --host="$DOCKER_HOST" --group=1000 "$@"
