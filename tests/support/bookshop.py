"""A repository with a lock file, dependencies and a database, for tests that have no registry and no image to pull.

Its images hold two stand-ins, both in Perl: an `npm` that installs what the lock file names and runs scripts, and a
key-value database that listens on a TCP port.
"""

import io
import json

from filelock import FileLock

from tests.support.repositories import repository_with_identity

SANDBOX_IMAGE, DATABASE_IMAGE = "node:22-bookworm", "bookshop-db:1"
# To add to what `stoker init` writes.
DATABASE_TOML = f'\n[services.db]\nimage = "{DATABASE_IMAGE}"\n'
# Makes the check pass.
FIX = "echo 10 > price.txt"

_NPM = r"""#!/usr/bin/perl
sub slurp { local $/; open my $file, '<', shift or die "npm: $!\n"; <$file> }
if ($ARGV[0] eq 'run') { slurp('package.json') =~ /"$ARGV[1]": "(.*?)"/ or die "npm: no such script\n"; exec $1 }
my $lock = slurp('package-lock.json');
while ($lock =~ m{"(node_modules/\w+)": \{"version": "(.*?)"}g) {
    system 'mkdir', '-p', $1; open my $file, '>', "$1/version" or die; print $file "$2\n"; print "added $1 $2\n";
}
"""
_DATABASE = r"""#!/usr/bin/perl
use IO::Socket::INET;
mkdir '/data'; chdir '/data' or die;
my $server = IO::Socket::INET->new(LocalPort => 5432, Listen => 5, ReuseAddr => 1) or die "db: $!\n";
while (my $client = $server->accept) {
    my ($key, $value) = split ' ', <$client>;
    if (length $value) { open my $file, '>', $key; print $file "$value\n" }
    elsif (open my $file, '<', $key) { print {$client} readline $file }
}
"""
_CLIENT = r"""# perl db.pl KEY [VALUE]
use IO::Socket::INET;
my $db = IO::Socket::INET->new('db:5432') or die "The database does not answer: $!\n";
print {$db} "@ARGV\n"; print readline $db;
"""
_TEST = """set -e
test -e node_modules/money/version
perl db.pl price "$(cat price.txt)"
test "$(perl db.pl price)" = 10 || { echo "The price is not 10."; exit 1; }
"""


def lock_file(version):
    return json.dumps({"lockfileVersion": 3, "packages": {"node_modules/money": {"version": version}}})


def make_bookshop(path, engine):
    """It has no stoker.toml yet. Its check fails until an agent runs `FIX`, and needs `DATABASE_TOML`."""
    # A second build would move the name to another image, under a test that has begun with the first.
    with FileLock(engine.folder / "bookshop.lock"):
        _make_image(engine, SANDBOX_IMAGE, "npm", _NPM, "")
        _make_image(engine, DATABASE_IMAGE, "db", _DATABASE, 'EXPOSE 5432\nCMD ["db"]')
    package = {"name": "bookshop", "scripts": {"test": "sh test.sh"}, "dependencies": {"money": "^1.0.0"}}
    files = {"package.json": json.dumps(package), "package-lock.json": lock_file("1.0.0")}
    return repository_with_identity(path, files | {"db.pl": _CLIENT, "test.sh": _TEST, "price.txt": "12\n"})


def _make_image(engine, name, program, source, more):
    if not engine.client.images.list(name):
        write = f"printf %s {source.encode().hex()} | perl -ne 'print pack q(H*), $_' > /usr/bin/{program}"
        dockerfile = f"FROM {engine.image}\nRUN {write} && chmod +x /usr/bin/{program}\n{more}"
        engine.client.images.build(fileobj=io.BytesIO(dockerfile.encode()), tag=name, rm=True)
