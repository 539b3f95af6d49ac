"""One reply, in the Anthropic Messages and OpenAI Responses wire formats: whole, and as the events of a stream."""

import json
import time
from secrets import token_hex

from tests.support.model_steps import Code, Text, ToolCall

ERROR_TYPES = {
    400: "invalid_request_error",
    401: "authentication_error",
    403: "permission_error",
    404: "not_found_error",
    429: "rate_limit_error",
    529: "overloaded_error",
}


def error_document(status, message):
    kind = ERROR_TYPES.get(status, "api_error")
    return {"type": "error", "error": {"type": kind, "code": kind, "message": message}}


def anthropic_reply(model, step):
    if isinstance(step, Text):
        block = {"type": "text", "text": step.text}
        empty, delta = {"text": ""}, {"type": "text_delta", "text": step.text}
    else:
        block = {"type": "tool_use", "id": f"toolu_{token_hex(12)}", "name": step.name, "input": step.arguments}
        empty, delta = {"input": {}}, {"type": "input_json_delta", "partial_json": json.dumps(step.arguments)}

    ending = {"stop_reason": "end_turn" if isinstance(step, Text) else "tool_use", "stop_sequence": None}
    usage = {
        "input_tokens": step.usage.input,
        "output_tokens": step.usage.output,
        "cache_read_input_tokens": step.usage.cache_read,
        "cache_creation_input_tokens": step.usage.cache_write,
    }
    head = {"id": f"msg_{token_hex(12)}", "type": "message", "role": "assistant", "model": model}
    begun = head | dict.fromkeys(ending) | {"content": [], "usage": usage | {"output_tokens": 1}}
    return head | ending | {"content": [block], "usage": usage}, [
        {"type": "message_start", "message": begun},
        {"type": "content_block_start", "index": 0, "content_block": block | empty},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": ending, "usage": {"output_tokens": step.usage.output}},
        {"type": "message_stop"},
    ]


def openai_reply(model, step):
    item, empty, deltas = {Text: _openai_message, ToolCall: _openai_call, Code: _openai_code}[type(step)](step)
    sent = step.usage.input + step.usage.cache_read + step.usage.cache_write
    usage = {
        "input_tokens": sent,
        "input_tokens_details": {"cached_tokens": step.usage.cache_read, "cache_write_tokens": step.usage.cache_write},
        "output_tokens": step.usage.output,
        "output_tokens_details": {"reasoning_tokens": 0},
        "total_tokens": sent + step.usage.output,
    }
    head = {"id": f"resp_{token_hex(12)}", "object": "response", "created_at": int(time.time()), "model": model}
    whole = head | {"status": "completed", "output": [item], "usage": usage}
    events = [
        {"type": "response.created", "response": head | {"status": "in_progress", "output": []}},
        {"type": "response.output_item.added", "output_index": 0, "item": item | empty | {"status": "in_progress"}},
        *(delta | {"item_id": item["id"], "output_index": 0} for delta in deltas),
        {"type": "response.output_item.done", "output_index": 0, "item": item},
        {"type": "response.completed", "response": whole},
    ]
    return whole, [event | {"sequence_number": number} for number, event in enumerate(events)]


def _openai_message(step):
    part = {"type": "output_text", "text": step.text, "annotations": []}
    item = {"type": "message", "id": f"msg_{token_hex(12)}", "role": "assistant", "status": "completed"}
    deltas = [
        {"type": "response.content_part.added", "content_index": 0, "part": part | {"text": ""}},
        {"type": "response.output_text.delta", "content_index": 0, "delta": step.text, "logprobs": []},
    ]
    return item | {"content": [part]}, {"content": []}, deltas


def _openai_call(step):
    arguments = json.dumps(step.arguments)
    item = {
        "type": "function_call",
        "id": f"fc_{token_hex(12)}",
        "call_id": f"call_{token_hex(12)}",
        "status": "completed",
        "name": step.name,
        "arguments": arguments,
    }
    if step.namespace:
        item["namespace"] = step.namespace
    return item, {"arguments": ""}, [{"type": "response.function_call_arguments.delta", "delta": arguments}]


def _openai_code(step):
    ids = {"id": f"ctc_{token_hex(12)}", "call_id": f"call_{token_hex(12)}"}
    item = {"type": "custom_tool_call", **ids, "status": "completed", "name": "exec", "input": step.source}
    return item, {"input": ""}, []
