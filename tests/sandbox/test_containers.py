import io
import tarfile

from tests.support.stage import LAUNCHED, launches, run_command

# Perl is in every Debian image. Both ends are containers of the test's own engine.
LISTEN = """perl -MIO::Socket::INET -e '$| = 1; $s = IO::Socket::INET->new(LocalPort => 8000, Listen => 9) or die;
    print "listening\\n"; sleep 600'"""
CONNECT = """perl -MIO::Socket::INET -e 'print IO::Socket::INET->new(PeerAddr => "{}:8000", Timeout => 2)
    ? "reached\\n" : "cut off\\n"'"""


def test_a_container_has_no_privileges_and_has_limits(docker_engine, start_service):
    service = start_service(engine=docker_engine, sandbox_memory_mb=256, sandbox_cpus=0.5, sandbox_processes=99)
    facts = (
        "id -u; grep -E '^(CapEff|CapBnd|NoNewPrivs)' /proc/self/status | cut -f2; "
        "(cd /sys/fs/cgroup; cat pids.max pids/pids.max memory.max memory/memory.limit_in_bytes 2>/dev/null); "
        "find / -type s 2>/dev/null; for to in /stoker/in /stoker/tools /etc; do touch $to/x 2>/dev/null && echo $to; "
        "done; true"
    )
    key = run_command(service, facts)

    service.wait_for(key, state="completed")

    assert service.output(key) == ["1000", "0" * 16, "0" * 16, "1", "99", str(256 << 20)]
    assert service.containers(key)[0].attrs["HostConfig"]["NanoCpus"] == 500_000_000


def test_one_tasks_container_cannot_reach_anothers(shared_docker_service):
    service = shared_docker_service
    listener = run_command(service, LISTEN)
    service.wait_for_output(listener, "listening")
    (container,) = service.containers(listener)
    (network,) = container.attrs["NetworkSettings"]["Networks"].values()
    connect = CONNECT.format(network["IPAddress"])

    neighbour = run_command(service, connect)

    service.wait_for(neighbour, state="completed")
    assert service.output(neighbour) == ["cut off"]
    assert container.exec_run(["sh", "-c", connect]).output == b"reached\n"


def test_without_docker_a_task_waits_can_be_stopped_and_goes_on_on_the_host(start_service):
    service = start_service(sandbox="docker")
    stopped, waiting = keys = [run_command(service, f"{LAUNCHED}; head -n 1") for _ in range(2)]
    for key in keys:
        assert "--sandbox host" in service.wait_for(key, state="waiting")["reason"]
    service.post(f"/tasks/{stopped}/stop")
    service.wait_for(stopped, state="interrupted", hold="stopped")

    service.stop()
    service.sandbox = "host"
    service.start()

    service.wait_for(waiting, state="completed")
    assert (service.output(waiting), launches(service, waiting)) == (["Do the work"], 1)
    assert service.get(stopped)["state"] == "interrupted"


def test_an_unusable_image_holds_the_task_with_the_cause(shared_docker_service, docker_engine):
    service = shared_docker_service
    with tarfile.open(fileobj=(empty := io.BytesIO()), mode="w") as archive:
        archive.addfile(tarfile.TarInfo("nothing"))
    docker_engine.client.api.import_image_from_data(empty.getvalue(), "stoker-test-empty", "latest")
    # The engine has a loopback of its own, on which nothing listens.
    causes = {
        "127.0.0.1:9/absent:latest": "Cannot pull the image",
        "Not A Name": "Cannot pull the image",
        "stoker-test-empty": "Use an image with glibc, sh and git",
    }

    for image, cause in causes.items():
        key = run_command(service, "true", service.project(image=image))
        task = service.wait_for(key, state="failed", hold="setup_failed")
        assert cause in task["reason"] and image in task["reason"]
        assert service.containers(key) == []
