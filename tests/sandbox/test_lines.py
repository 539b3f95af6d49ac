from types import SimpleNamespace
from unittest.mock import patch

from hypothesis import given
from hypothesis import strategies as st

from activities.sandbox import lines
from activities.sandbox.lines import Lines

LINE = st.binary(max_size=30).map(lambda line: line.replace(b"\n", b""))
# How much the journal grows, and whether the reader is then replaced by one that has only the cursor.
STEPS = st.lists(st.tuples(st.integers(0, 40), st.booleans()), max_size=30)


def hold_back_the_last_line(data):
    return data.rfind(b"\n", 0, -1) + 1


def read_all(data, steps, settled):
    journal = SimpleNamespace(read=lambda offset, limit: data[offset : offset + limit])
    reader, size, found = Lines(journal, 0, settled), 0, []
    for growth, restart in steps:
        size = min(len(data), size + growth)
        found += reader.next(size, final=False)
        if restart:
            reader = Lines(journal, reader.cursor, settled)
    while reader.read_to < len(data):
        found += reader.next(len(data), final=False)
    found += reader.next(len(data), final=True)
    assert reader.cursor == len(data)
    return found


@given(st.lists(LINE), LINE, STEPS, st.integers(1, 50), st.sampled_from([len, hold_back_the_last_line]))
def test_any_chunking_and_any_restart_give_each_line_once(whole, unfinished, steps, chunk, settled):
    data = b"".join(line + b"\n" for line in whole) + unfinished
    with patch.object(lines, "CHUNK_BYTES", chunk):
        assert read_all(data, steps, settled) == whole + ([unfinished] if unfinished else [])


@given(st.lists(st.integers(0, 200)), STEPS, st.integers(1, 10))
def test_a_line_past_the_limit_keeps_its_start_and_spares_its_neighbours(lengths, steps, chunk):
    whole = [bytes([65 + number % 26]) * length for number, length in enumerate(lengths)]
    with patch.multiple(lines, CHUNK_BYTES=chunk, MAX_LINE_BYTES=50):
        found = read_all(b"".join(line + b"\n" for line in whole), steps, len)
    assert [line[:50] for line in found] == [line[:50] for line in whole]
    assert all(len(line) <= 50 + 2 * chunk for line in found)
