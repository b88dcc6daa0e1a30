import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fenlei.documents import MAX_DOCUMENT_BYTES, Decoder, Document
from fenlei.errors import DocumentError

decode = Decoder().decode


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ('{"id": "a", "title": "t", "text": "x", "other": [1]}', Document("a", "t", "x")),
        ('{"id": 12345678901234567890123, "正文": "x"}', Document("12345678901234567890123", "", "x")),
        ('{"title": "second", "headline": "first", "text": " ", "body": "x"}', Document("", "first", "x")),
        ('{"text": ["one", "two"], "title": null}', Document("", "", "one\ntwo")),
        ('{"text": ""}', Document()),
        ('\ufeff{"text": "x"}', Document(text="x")),
        ('{"text": "x\\ud83d", "title": NaN, "rank": Infinity}', Document(text="x")),
        ('{"text": "x", "deep": ' + "[" * 64 + "]" * 64 + "}", Document(text="x")),
    ],
)
def test_documents(value, expected):
    assert decode(value.encode()) == expected


@pytest.mark.parametrize(
    ("value", "fault", "detail"),
    [
        (b"", "invalid_json", "not JSON"),
        (b'{"text": "cut', "invalid_json", "not JSON"),
        ('{"text": "中文"}'.encode("gbk"), "invalid_encoding", "UTF-8"),
        (b'{"url": "x"}', "invalid_document", "`text`"),
        (b'{"text": {"a": 1}}', "invalid_document", "text"),
        (b"[1]", "invalid_document", "object"),
        (b'{"text": "x", "id": "%b"}' % (b"a" * 257), "invalid_document", "256"),
        (b'{"text": "x", "id": %b}' % (b"1" * 257), "invalid_document", "256"),
        (b'{"text": "x", "a": ' + b"[" * 100_000, "invalid_json", "nested"),
        (b" " * (MAX_DOCUMENT_BYTES + 1), "too_large", "8 MiB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_not_a_document(value, fault, detail):
    with pytest.raises(DocumentError, match=detail) as raised:
        decode(value)
    assert raised.value.fault == fault


def test_a_null_value_is_a_tombstone():
    assert decode(None) is None


@given(st.text(min_size=1), st.booleans())
def test_the_lenient_path_agrees_with_the_fast_one(text, escaped):
    value = json.dumps({"id": "a", "text": text}, ensure_ascii=escaped).encode()
    assert decode(b"\xef\xbb\xbf" + value) == decode(value)
