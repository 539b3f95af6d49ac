#!/bin/sh
# Makes the bucket, and has SeaweedFS sync its files to disk. Safe to repeat.
set -eu

run() { echo "$*" | weed shell -master=127.0.0.1:9333; }
exists() { run s3.bucket.list | grep -qw stoker; }

run fs.configure -locationPrefix=/buckets/stoker/ -fsync -apply
exists || run s3.bucket.create -name stoker
# The shell does not report a failed command in its exit status.
exists
