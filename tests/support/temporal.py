"""A task's workflow, as an operator reaches it."""

import asyncio

from temporalio.client import Client


class Workflow:
    def __init__(self, service, key, kind="task"):
        self._service = service
        self.id = f"{kind}/{key}"

    def call(self, method, *arguments, run_id=None):
        """Calls a method of the workflow's handle: `call("signal", "pause")`."""

        async def call():
            client = await Client.connect(self._service.temporal_address)
            return await getattr(client.get_workflow_handle(self.id, run_id=run_id), method)(*arguments)

        return asyncio.run(call())

    def status(self):
        return self.call("describe").status.name

    def histories(self):
        """Of the latest run and those that it continues, the first one first."""
        found = [self.call("fetch_history")]
        while earlier := found[-1].events[0].workflow_execution_started_event_attributes.continued_execution_run_id:
            found.append(self.call("fetch_history", run_id=earlier))
        return found[::-1]
