import asyncio

from temporalio.api.taskqueue.v1 import TaskQueue
from temporalio.api.workflowservice.v1 import PollActivityTaskQueueRequest

from store.settings import Settings
from tests.support.environment import STOKER_CACHE
from worker import temporal_client
from worker.temporal_options import DYNAMIC_CONFIG
from worker.temporal_server import EmbeddedTemporal


def test_temporal_is_up_after_it_retires_a_connection_and_down_once_stopped(temporal, tmp_path, monkeypatch):
    monkeypatch.setitem(DYNAMIC_CONFIG, "frontend.keepAliveMaxConnectionAge", "1s")
    settings = Settings(home=tmp_path, cache_dir=STOKER_CACHE)
    server = EmbeddedTemporal(settings)

    async def ask():
        client = await temporal_client.connect(settings, server)
        # As a worker's polls do, this keeps the retired connection open.
        request = PollActivityTaskQueueRequest(namespace=client.namespace, task_queue=TaskQueue(name="idle"))
        poll = asyncio.create_task(client.workflow_service.poll_activity_task_queue(request))
        await asyncio.sleep(1.5)
        while_running = await temporal_client.is_up(client)
        server.stop()
        await asyncio.gather(poll, return_exceptions=True)
        return while_running, await temporal_client.is_up(client)

    server.start()
    try:
        assert asyncio.run(ask()) == (True, False)
    finally:
        server.stop()
