# An app server for both sandboxes, since the tests' image has no Python. It listens on loopback alone.
# Every answer repeats the request. A WebSocket's short messages are sent back.
use strict;
use Digest::SHA qw(sha1_base64);
use IO::Socket::INET;

$| = 1;
$SIG{CHLD} = 'IGNORE';
my $server = IO::Socket::INET->new(LocalAddr => '127.0.0.1', LocalPort => $ENV{PORT}, Listen => 16, ReuseAddr => 1) or die $!;
print "listening with $ENV{API_KEY}\n";
while (1) {
    my $client = $server->accept or next;
    next if fork;
    close $server;
    while (1) {
        my $head = do { local $/ = "\r\n\r\n"; <$client> } or exit;
        if ($head =~ /^sec-websocket-key: (\S+)/im) {
            my $accept = sha1_base64($1 . '258EAFA5-E914-47DA-95CA-C5AB0DC85B11');
            print $client "HTTP/1.1 101 OK\r\nUpgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Accept: $accept=\r\n\r\n";
            while (read $client, my $frame, 6) {
                my ($kind, $length, $mask) = unpack 'CCa4', $frame;
                read $client, my $data, $length &= 127;
                print $client pack('CC', $kind, $length), $data ^ substr($mask x 32, 0, $length);
            }
            exit;
        }
        read $client, my $body, $head =~ /^content-length: (\d+)/im ? $1 : 0;
        my $answer = $head . $body;
        print $client "HTTP/1.1 200 OK\r\nContent-Type: text/plain\r\nContent-Length: ", length $answer, "\r\n",
            "Location: http://localhost:$ENV{PORT}/next\r\nSet-Cookie: basket=1; Domain=example.com; Path=/\r\n",
            "Set-Cookie: stoker_preview=forged\r\n\r\n", $answer;
    }
}
