from starlette.types import Message, Send


class Answer:
    """A `send` that notes whether it has been used. Half an answer can be ended only by hanging up."""

    def __init__(self, send: Send) -> None:
        self._send = send
        self.begun = False

    async def __call__(self, message: Message) -> None:
        self.begun = True
        await self._send(message)
