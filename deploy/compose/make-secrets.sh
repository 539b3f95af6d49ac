#!/bin/sh
# Adds each secret that .env lacks. It changes none: the volumes are of no use without the ones they were made with.
set -eu
cd "$(dirname "$0")"
umask 077
touch .env
for name in STOKER_SECRET_KEY STOKER_ADMIN_TOKEN STOKER_METRICS_TOKEN \
    POSTGRES_PASSWORD DATABASE_PASSWORD TEMPORAL_DATABASE_PASSWORD S3_SECRET_KEY; do
    grep -q "^$name=" .env || printf '\n%s=%s' $name "$(od -An -N32 -tx1 /dev/urandom | tr -d ' \n')" >>.env
done
echo >>.env
