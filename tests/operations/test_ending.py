import signal

from tests.support.processes import alive


def test_a_process_ends_though_temporal_is_frozen(service):
    project = service.project()
    key = service.task(project, service.agent(project, "echo asleep; sleep 600"))["key"]
    service.wait_for_output(key, "asleep")
    server = service.temporal_process
    server.suspend()

    assert service.stop(signal_number=signal.SIGTERM) == [0]
    assert not alive(server.pid)
    assert service.agent_processes(key)
