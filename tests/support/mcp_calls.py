"""MCP calls as plain HTTP. Run as a program, it calls a tool for a `command` agent: `mcp_calls.py TOOL JSON`."""

import json
import os
import shlex
import sys
from urllib.error import HTTPError
from urllib.request import ProxyHandler, Request, build_opener


def post(url, token, method, parameters, **headers):
    """The status, and the document."""
    body = json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": parameters}).encode()
    headers |= {"content-type": "application/json", "accept": "application/json, text/event-stream"}
    headers |= {"authorization": f"Bearer {token}"} if token else {}
    try:
        with build_opener(ProxyHandler({})).open(Request(url, body, headers), timeout=60) as response:
            return response.status, json.load(response)
    except HTTPError as refusal:
        return refusal.code, json.load(refusal)


class Caller:
    def __init__(self, url, token):
        self.url, self.token = url, token

    def status(self, **headers):
        return post(self.url, self.token, "tools/list", {}, **headers)[0]

    def tools(self):
        return {tool["name"] for tool in post(self.url, self.token, "tools/list", {})[1]["result"]["tools"]}

    def attempt(self, tool, arguments):
        status, document = post(self.url, self.token, "tools/call", {"name": tool, "arguments": arguments})
        assert status == 200 and "result" in document, document
        return document["result"].get("isError", False), document["result"]["content"][0]["text"]

    def call(self, tool, **arguments):
        failed, text = self.attempt(tool, arguments)
        assert not failed, text
        return json.loads(text)

    def refusal(self, tool, **arguments):
        failed, text = self.attempt(tool, arguments)
        assert failed, text
        return text


def calling(tool, **arguments):
    """Shell code that prints the tool's answer."""
    return shlex.join([sys.executable, "-IS", __file__, tool, json.dumps(arguments)])


if __name__ == "__main__":
    agent = Caller(os.environ["STOKER_MCP_URL"], os.environ["STOKER_AGENT_TOKEN"])
    print(agent.attempt(sys.argv[1], json.loads(sys.argv[2]))[1])
