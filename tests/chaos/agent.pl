#!/usr/bin/perl
# An agent that tells the ledger, a socket beside this file, what it receives and does. Perl is in every image with git.
#
# With no argument it is a `command` agent, with `lead` a reviewer, and with `tool JOB` a tool call. With Claude Code's
# arguments it speaks that protocol, so that it is kept warm and can be resumed. job-NAME-STEPS in a prompt is a job.
use strict;
use Socket;
use Time::HiRes qw(clock_gettime sleep CLOCK_MONOTONIC);

my $task = $ENV{STOKER_TASK};
my $mode = $ARGV[0] // 'command';
my $STEP_SECONDS = 0.3;
# So that a few lines fill a page, and a full disk is felt.
my $PADDING = $mode eq 'tool' ? '' : '.' x 500;
my $converses = $mode eq '--print';
my ($name, $lines) = (sprintf('%08x', rand 2**32), 0);

socket(my $ledger, AF_UNIX, SOCK_STREAM, 0) or die "socket: $!";
connect($ledger, pack_sockaddr_un($0 =~ s{[^/]*$}{ledger}r)) or die "ledger: $!";

sub note { syswrite $ledger, join(' ', clock_gettime(CLOCK_MONOTONIC), @_) . "\n" }

sub put {
    my ($file, $line) = @_;
    return if syswrite($file, "$line\n") == 1 + length $line;
    note 'gave_up';
    exit 1;
}

sub tell_user {
    my $line = "line-$name-" . ++$lines;
    my $content = qq([{"type":"text","text":"$line $PADDING"}]);
    put \*STDOUT, $converses ? qq({"type":"assistant","session_id":"s","message":{"content":$content}}) : "$line $PADDING";
    note 'said', $line;
}

sub is_done {
    open my $file, '<', "$task.txt" or return 0;
    return grep { $_ eq "did $_[0]\n" } <$file>;
}

sub work {
    my ($prompt) = @_;
    # What comes before this is the conversation, retold.
    $prompt =~ s/.*Now:(\n|\\n)//s;
    my $warned = $prompt =~ /may or may not have finished|was cut short|was started again/ ? 1 : 0;
    my @jobs = $prompt =~ /job-(\w+-\d+)/g;
    note $warned ? 'received_warned' : 'received', @jobs;
    for my $job (@jobs) {
        my ($steps) = $job =~ /(\d+)$/;
        leave_a_child() if $steps % 3 == 0;
        for (1 .. $steps) { tell_user; sleep $STEP_SECONDS }
        unless ($warned && is_done $job) {
            open my $file, '>>', "$task.txt";
            put $file, "did $job";
        }
        note 'did', $job;
    }
    note 'finished';
}

sub leave_a_child { system 'setsid sleep 600 </dev/null >/dev/null 2>&1 &' }

sub review {
    my ($prompt) = @_;
    note 'received';
    sleep $STEP_SECONDS;
    my $verdict = $prompt =~ /Be strict/ && (() = $prompt =~ /^\+did /mg) < 2 ? 'revise' : 'approve';
    note $verdict, $prompt =~ /job-(\w+-\d+)/;
    put \*STDOUT, qq({"verdict": "$verdict", "note": "Reviewed."});
    note 'finished';
}

note 'began', $task, (stat '.')[0];
if ($converses) {
    while (my $message = <STDIN>) {
        my ($id) = $message =~ /"uuid": ?"([^"]+)"/;
        put \*STDOUT, qq({"type":"command_lifecycle","command_uuid":"$id","state":"started"});
        work $message;
        put \*STDOUT, '{"type":"result","is_error":false,"result":"Done."}';
    }
} elsif ($mode eq 'tool') {
    work $ARGV[1];
    put \*STDOUT, 'All done.';
} else {
    my $prompt = do { local $/; <STDIN> };
    $mode eq 'lead' ? review $prompt : work $prompt;
}
