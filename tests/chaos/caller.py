"""A client that does as the manual says: it repeats a request, with the same key, until it has an answer."""

import math
import random
import time
import uuid

import httpx2

from tests.support.client import Client

_ANSWER_SECONDS = 5
_PAUSE_SECONDS = 0.3


class OutOfTime(Exception):
    pass


class Caller(Client):
    def __init__(self, urls, token):
        super().__init__(urls[0])
        self._urls = urls
        self.http.headers["Authorization"] = f"Bearer {token}"
        self.deadline = math.inf
        self.repeats = 0
        # Answers of 500, which no fault excuses.
        self.errors = []

    def call(self, method, path, **options):
        response = self.ask(method, path, **options)
        assert response.is_success, f"{method} {path} gave {response.status_code}: {response.text}"
        return response.json() if response.content else None

    def ask(self, method, path, **options):
        headers = {"Idempotency-Key": str(uuid.uuid4())} if method == "POST" else {}
        while True:
            url = f"{random.choice(self._urls)}/api/v1{path}"
            try:
                response = self.http.request(method, url, headers=headers, timeout=_ANSWER_SECONDS, **options)
            except httpx2.TransportError:
                pass
            else:
                if response.status_code < 500:
                    return response
                if response.status_code != 503:
                    self.errors.append(f"{method} {path} gave {response.status_code} at {time.strftime('%X')}")
            self.repeats += 1
            self.pause()

    def pause(self, seconds=_PAUSE_SECONDS):
        if time.monotonic() > self.deadline:
            raise OutOfTime
        time.sleep(seconds)
