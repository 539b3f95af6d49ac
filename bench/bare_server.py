"""The least that the same web stack can do for a request. It serves the socket whose number it is given."""

import socket
import sys

import uvicorn
from fastapi import FastAPI

app = FastAPI()


@app.get("/api/v1/nothing")
async def nothing() -> dict[str, str]:
    return {}


if __name__ == "__main__":
    uvicorn.Server(uvicorn.Config(app, log_level="error")).run([socket.socket(fileno=int(sys.argv[1]))])
