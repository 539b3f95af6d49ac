import base64
import json
import random
import re
import string
from urllib.parse import quote

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from domain.redaction import MAX_HELD_BYTES, Redactor
from tests.support.secret_forms import ENCODINGS, JWT, KEY, ORDINARY, OUTER, b64, with_margin

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=200)

TOKEN = "tok-4f9Qz_Lm2+Vx8/Rb71KpWc"


@st.composite
def secrets(draw, min_size=6):
    """Random characters: in a value like "000000", a test could not tell the secret from its surroundings."""
    alphabet = string.ascii_letters + string.digits + draw(st.sampled_from(["", "-_", string.punctuation + " é☃🔑"]))
    chance = random.Random(draw(st.integers()))
    middle = chance.choices(alphabet, k=draw(st.integers(min_size - 2, 90)))
    first, last = chance.choices(alphabet.replace(" ", ""), k=2)
    return "".join([first, *middle, last])


def redact_in_batches(redactor, text, batch_sizes):
    """Follows a stream as a reader does that remembers only its offset."""
    data = text.encode()
    lines = data.splitlines(keepends=True)
    output, offset, written = b"", 0, 0
    while lines:
        size = batch_sizes[len(lines) % len(batch_sizes)]
        written += sum(map(len, lines[:size]))
        del lines[:size]
        settled = offset + redactor.settled(data[offset:written])
        assert settled == 0 or data[:settled].endswith(b"\n")
        output += redactor.redact_bytes(data[offset:settled])
        offset = settled
    return (output + redactor.redact_bytes(data[offset:])).decode()


batches = st.just([1]) | st.lists(st.integers(1, 4), min_size=1, max_size=4)


@pytest.mark.parametrize("outer", OUTER)
@seeded
@given(secret=secrets(), inner=st.sampled_from(list(ENCODINGS)), lead=st.integers(0, 60), sizes=batches)
def test_a_secret_encoded_once_or_twice_never_survives(outer, secret, inner, lead, sizes):
    def planted(value):
        return OUTER[outer](ENCODINGS[inner](f"{'.' * lead}={value};...")) + "\n"

    redactor = Redactor([secret, TOKEN])
    text = planted(secret)
    redacted = redactor.redact(text)
    assert redacted.count("\n") == text.count("\n")
    assert redact_in_batches(redactor, text, sizes) == redacted
    # What is left is the surroundings, and at most a byte of the secret at each end, which base64 mixes with them.
    before, _, after = redacted.partition("[redacted]")
    assert after, "nothing was redacted"
    same_opening = planted(secret[:2] + "\0" * 9)
    assert same_opening.startswith(before)
    assert len(after.replace("[redacted]", "").lstrip()) <= len(OUTER[outer](ENCODINGS[inner]("..;..."))) + 8


@seeded
@given(
    lines=st.lists(secrets(min_size=3), min_size=2, max_size=6),
    margin=st.sampled_from(["", "    ", "\t", "+", "-", " ", "+  ", "-\t"]),
    line_end=st.sampled_from(["\n", "\r\n"]),
    sizes=batches,
)
def test_a_multi_line_secret_never_survives_a_new_layout(lines, margin, line_end, sizes):
    redactor = Redactor([with_margin("\n".join(lines), "  ") + "\n"])
    text = f"before\n{with_margin(chr(10).join(lines), margin, line_end)}\nafter\n"
    redacted = redact_in_batches(redactor, text, sizes)
    assert re.fullmatch(r"before\n[\s+-]*\[redacted\]\s*after\n", redacted)
    assert redacted.count("\n") == text.count("\n")


@seeded
@given(secret=secrets(), before=st.sampled_from(["", "\\", "\n", '"', "é"]), after=st.sampled_from(["", "\n", '"']))
@example(secret="éyb\\Kc", before="\\", after="")
@example(secret="t(?~!é", before="\\", after="")
@example(secret='\\"qE05', before="\\", after="")
def test_a_json_event_stays_json(secret, before, after):
    event = json.dumps({"text": f"see {before}{secret}{after} now"})
    text = json.loads(Redactor([secret]).redact(event))["text"]
    assert re.fullmatch(r"see \W?é?\[redacted\]\W? now", text)


@settings(seeded, max_examples=25)
@given(st.lists(secrets(), max_size=20))
def test_ordinary_code_and_prose_are_unchanged(values):
    assert Redactor(values).redact(ORDINARY) == ORDINARY


def test_ordinary_lines_are_not_held_back():
    redactor = Redactor([TOKEN, "password", KEY, json.dumps({"key": TOKEN}, indent=2)])
    lines = [*ORDINARY.encode().splitlines(keepends=True), b"{\n", b"-" * 76 + b"\n", b"a tok\n"]
    assert [line for line in lines if redactor.settled(line) < len(line)] == []


@pytest.mark.parametrize(
    "secret", [TOKEN, "hunter2", "-dashed-", "------", "a - b -", "newton1", "pässwörd", "a\\nb\\tc"]
)
@pytest.mark.parametrize("encode", [str, b64, quote])
def test_only_the_secret_is_replaced(secret, encode):
    assert Redactor([secret]).redact(f"é = {encode(secret)};") == "é = [redacted];"


@pytest.mark.parametrize(
    ("values", "text", "expected"),
    [
        (["abcdefgh", "efghijkl"], "abcdefghijkl", "[redacted]"),
        (["abcdef", "abcdefgh"], "abcdefgh abcdef", "[redacted] [redacted]"),
        (["hunter2\n"], "hunter2!", "[redacted]!"),
        (["newton1"], "DOMAIN\\newton1", "DOMAIN[redacted]"),
        (["a/b:c/d"], "a%2fb%3ac%2fd", "[redacted]"),
        (["a<b&c>d"], r"a\u003cb\u0026c\u003ed", "[redacted]"),
        (["ab/cd/ef"], r"ab\/cd\/ef", "[redacted]"),
        ([TOKEN], f"\udcff{TOKEN}", "\udcff[redacted]"),
        ([f"name\n{'x1' * 20}\nend"], f"2: {'x1' * 20}", "2: [redacted]"),
        (["short", "", "       "], "short       text", "short       text"),
        (["password"], "Password, pass word, pass-\nword", "Password, pass word, pass-\nword"),
    ],
)
def test_known_values(values, text, expected):
    assert Redactor(values).redact(text) == expected


def test_a_redactor_built_on_another_finds_both_and_leaves_the_other_as_it_was():
    known = Redactor(["first-secret-value"])
    text = f"{b64('first-secret-value')} first-secret-sibling"
    assert Redactor(["first-secret-sibling"], known).redact(text) == "[redacted] [redacted]"
    assert known.redact(text) == "[redacted] first-secret-sibling"


def test_the_output_of_base64_piped_through_base64():
    secret = TOKEN * 4
    once = base64.encodebytes(f"{secret}\n".encode())
    assert len(Redactor([secret]).redact_bytes(base64.encodebytes(once)).replace(b"[redacted]", b"")) < 16


def test_bytes_that_are_not_utf8_stay_intact():
    assert Redactor([TOKEN]).redact_bytes(b"\xff\x00" + TOKEN.encode() + b"\xc3") == b"\xff\x00[redacted]\xc3"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (f"token={JWT}.", "token=[redacted]."),
        (f"STOKER_TOKEN=stk_{'Zq-4_x' * 7}w;", "STOKER_TOKEN=[redacted];"),
        (f"as stk_agent_12_{'3f' * 20}.", "as [redacted]."),
        (f"?a=b%20{JWT}", "?a=b%20[redacted]"),
        (f"-H 'authorization: bearer {TOKEN}'", "-H 'authorization: bearer [redacted]'"),
        (rf"{{\"Authorization\": \"Bearer {TOKEN}\"}}", r"{\"Authorization\": \"Bearer [redacted]\"}"),
        (f"Proxy-Authorization: Basic {b64('me:pw')}", "Proxy-Authorization: Basic [redacted]"),
        (json.dumps({"key": KEY + "\n"}), r'{"key": "[redacted]\n"}'),
        (json.dumps({"key": KEY[:150], "isTruncatedOutput": 1}), '{"key": "[redacted]", "isTruncatedOutput": 1}'),
    ],
)
def test_unknown_credentials_are_found_by_their_shape(text, expected):
    assert Redactor([]).redact(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "Authorization: Bearer $TOKEN",
        "Authorization: Basic authentication is off",
        "stk_push_a_frame_onto_the_stack_and_then_return",
        "keyJsonSerializerOptions.value.text",
        'HEADER = "-----BEGIN PRIVATE KEY-----"\nFOOTER = "-----END PRIVATE KEY-----"\n',
        KEY.replace("RSA PRIVATE", "PUBLIC"),
    ],
)
def test_what_only_resembles_a_credential_is_unchanged(text):
    assert Redactor([]).redact(text) == text


@pytest.mark.parametrize(
    "block",
    [
        KEY,
        with_margin(KEY, "-  ", "\r\n"),
        "\n".join(f"{number:6}\t{line}" for number, line in enumerate(KEY.split("\n"))),
        KEY.replace("\n", "\nProc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,0A1B\n\n", 1),
        KEY.replace("RSA PRIVATE KEY", "PGP PRIVATE KEY BLOCK").replace("\n-----END", "\n=aB3d\n-----END"),
        "\n".join(KEY.split("\n")[:3]),
    ],
    ids=["plain", "diff", "numbered", "encrypted", "pgp", "cut short"],
)
def test_a_private_key_written_line_by_line_is_redacted(block):
    text = f"{block}\nand the output goes on\n"
    redacted = redact_in_batches(Redactor([]), text, [1])
    assert re.fullmatch(r"[\s\d-]*\[redacted\]\s+and the output goes on\n", redacted)
    assert redacted.count("\n") == text.count("\n")


def test_only_the_unfinished_lines_are_held_back():
    redactor = Redactor(["first line\nsecond line"])
    assert redactor.settled(b"done\nkey: first line\n") == len(b"done\n")
    assert redactor.settled(b"first line\nother\n") == len(b"first line\nother\n")
    assert redactor.settled(b"") == 0


@pytest.mark.parametrize("line", [b"\n", b"A1" * 32 + b"\n"])
def test_what_is_held_back_is_bounded(line):
    data = b"-----BEGIN PRIVATE KEY-----\nfirst line\n" + line * (MAX_HELD_BYTES // len(line) + 1)
    assert len(data) - Redactor(["first line\nsecond line"]).settled(data) <= MAX_HELD_BYTES


@pytest.mark.parametrize("unit", ["eyJ", "-----BEGIN PRIVATE KEY-----", "authorization: bearer ", " ", "\\", "A"])
def test_a_huge_line_of_near_misses_comes_through(unit):
    line = (unit * (2_000_000 // len(unit)) + "\n").encode()
    assert Redactor([TOKEN]).redact_bytes(line) == line
