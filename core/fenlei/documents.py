"""The one decoder of documents, for files, Kafka and Python alike."""

import json
from collections.abc import Iterable
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct, field

from fenlei.errors import DocumentError

MAX_DOCUMENT_BYTES = 8 * 1024 * 1024
MAX_ID_LENGTH = 256

Text = str | list[str] | None


class Document(Struct, gc=False):
    """What the classifiers read. Where `id` is empty, the caller supplies one."""

    id: str = ""
    title: str = ""
    text: str = ""


class Message(Struct, gc=False):
    """A news item. It needs a title or a text; of each one's names, the first that is not empty counts."""

    id: Annotated[str, Meta(max_length=MAX_ID_LENGTH)] | int | None = None
    headline: Text = None
    title: Text = None
    chinese_title: Text = field(default=None, name="标题")
    text: Text = None
    content: Text = None
    body: Text = None
    chinese_body: Text = field(default=None, name="正文")
    chinese_content: Text = field(default=None, name="内容")


class Decoder:
    """Turns JSON bytes or Python values into documents, or raises `DocumentError`."""

    def __init__(self) -> None:
        self._decode_message = msgspec.json.Decoder(Message).decode

    def decode(self, value: bytes | None) -> Document | None:
        """The document in a record's value, or None for a tombstone."""
        if value is None:
            return None
        if len(value) > MAX_DOCUMENT_BYTES:
            raise DocumentError("too_large", f"The document has {len(value):,} bytes; the limit is 8 MiB.")
        try:
            message = self._decode_message(value)
        except (ValueError, RecursionError, msgspec.DecodeError):
            return self.convert(parse_json(value))
        return _document(message)

    def convert(self, fields: object) -> Document:
        """The document in a parsed JSON object or a dict."""
        try:
            return _document(msgspec.convert(fields, Message))
        except msgspec.ValidationError as error:
            raise DocumentError("invalid_document", f"The record is not a document: {error}.") from None


def parse_json(value: bytes) -> Any:
    """Parse JSON as feeds really send it: with a byte-order mark, NaN or half of a surrogate pair."""
    try:
        text = value.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        detail = f"The record is not UTF-8 at byte {error.start}; send it as UTF-8."
        raise DocumentError("invalid_encoding", detail) from None
    try:
        parsed = json.loads(text, strict=False, parse_constant=lambda _: None)
        return json.loads(json.dumps(parsed, ensure_ascii=False).encode(errors="ignore"))
    except RecursionError:
        detail = "The JSON is nested too deeply; keep it within 64 levels."
        raise DocumentError("invalid_json", detail) from None
    except ValueError as error:
        raise DocumentError("invalid_json", f"The record is not JSON: {error}.") from None


def _document(message: Message) -> Document:
    title = _first_filled((message.headline, message.title, message.chinese_title))
    text = _first_filled(
        (message.text, message.content, message.body, message.chinese_body, message.chinese_content)
    )
    if title is None and text is None:
        raise DocumentError("invalid_document", "The record has neither a `title` nor a `text` field.")
    identifier = "" if message.id is None else str(message.id)
    if len(identifier) > MAX_ID_LENGTH:
        raise DocumentError("invalid_document", f"The id is longer than {MAX_ID_LENGTH} characters.")
    return Document(identifier, title or "", text or "")


def _first_filled(values: Iterable[Text]) -> str | None:
    """None where no field is there at all; an empty string where those that are there are blank."""
    found = None
    for value in values:
        if value is not None:
            text = value if isinstance(value, str) else "\n".join(value)
            if text and not text.isspace():
                return text
            found = ""
    return found
