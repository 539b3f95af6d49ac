# Git LFS's two filters, for a git that has no git-lfs: lfs_filter.sh clean|smudge STORE
set -eu
spec='version https://git-lfs.github.com/spec/v1'
mkdir -p "$2/tmp"
file=$(mktemp "$2/tmp/XXXXXXXX")
trap 'rm -f "$file"' EXIT
cat >"$file"
size=$(($(wc -c <"$file")))

object() { echo "$1/objects/$(echo "$oid" | cut -c1-2)/$(echo "$oid" | cut -c3-4)/$oid"; }

oid=
if [ "$size" -lt 1024 ] && [ "$(head -n 1 "$file" | tr -d '\000')" = "$spec" ]; then
    oid=$(sed -n 's/^oid sha256:\([0-9a-f]\{64\}\)$/\1/p' "$file" | head -n 1)
fi
if [ "$1" = smudge ] && [ -n "$oid" ] && [ -f "$(object "$2")" ]; then
    cat "$(object "$2")"
elif [ "$1" = smudge ] || [ -n "$oid" ] || [ "$size" = 0 ]; then
    cat "$file"
else
    oid=$( (sha256sum 2>/dev/null || shasum -a 256) <"$file" | cut -c1-64)
    target=$(object "$2")
    mkdir -p "${target%/*}"
    mv -f "$file" "$target"
    printf '%s\noid sha256:%s\nsize %s\n' "$spec" "$oid" "$size"
fi
