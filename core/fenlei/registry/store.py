"""Publishing and reading versions. Every change is one transaction, so nobody sees half of one."""

from datetime import UTC, datetime
from hashlib import sha256
from typing import Any, Self
from uuid import uuid4

import msgspec

from fenlei.bundle import digest_of
from fenlei.defaults import DEFAULT_REDIS_URL, LIVE_ALIAS
from fenlei.errors import BundleError, FenleiError, UsageError
from fenlei.registry.connection import Connection
from fenlei.registry.layout import FORMAT, Entry, Index, Keys, Move
from fenlei.registry.reference import Reference

CHUNK_BYTES = 1024 * 1024
UPLOAD_SECONDS = 300


class ModelNotFound(UsageError):
    """The registry has no such name, version or alias."""


class Registry:
    """Stores bundles as opaque bytes, and runs nothing that it reads."""

    def __init__(self, url: str = DEFAULT_REDIS_URL) -> None:
        self._connection = Connection(url)

    def publish(self, name: str, data: bytes, alias: str = LIVE_ALIAS) -> Entry:
        """Store `data` as the next version, and point `alias` at it."""
        Reference(name, alias)
        keys, upload_id = Keys(name), uuid4().hex
        upload, chunks = keys.upload(upload_id), keys.chunks(upload_id)
        starts = range(0, len(data) or 1, CHUNK_BYTES)
        digest, checksum = digest_of(data), sha256(data).hexdigest()

        def commit(redis: Any) -> Entry:
            """Runs again when another publisher came first, or when the connection broke."""
            uploaded = redis.hlen(upload)
            index = Index.decode(name, *map(redis.hgetall, (keys.state, keys.versions, keys.aliases)))
            if uploaded != len(starts):
                for entry in map(index.entry, sorted(index.manifests, reverse=True)):
                    if entry.upload_id == upload_id:  # It was committed, and only the reply was lost.
                        return entry
                raise FenleiError("Redis lost part of the upload, and nothing was published. Publish again.")
            version, now = index.last_version + 1, datetime.now(UTC)
            entry = Entry(name, version, digest, len(data), now, checksum, upload_id, len(starts))
            move = Move("publish", alias, version, index.aliases.get(alias), now)
            redis.multi()
            redis.rename(upload, chunks)
            redis.persist(chunks)
            redis.hset(keys.state, mapping={"format": FORMAT, "last_version": version})
            redis.hset(keys.versions, version, msgspec.json.encode(entry))
            redis.hset(keys.aliases, alias, version)
            redis.rpush(keys.moves, msgspec.json.encode(move))
            return entry

        with self._connection.client() as client:
            for number, start in enumerate(starts):
                chunk = data[start : start + CHUNK_BYTES]
                client.pipeline().hset(upload, number, chunk).expire(upload, UPLOAD_SECONDS).execute()
            watched = (keys.state, keys.versions, keys.aliases, upload)
            published: Entry = client.transaction(commit, *watched, value_from_callable=True)
        return published

    def versions(self, name: str) -> list[Entry]:
        """Oldest first."""
        index = self._index(name)
        return [index.entry(version) for version in sorted(index.manifests)]

    def aliases(self, name: str) -> dict[str, int]:
        return self._index(name).aliases

    def resolve(self, reference: Reference) -> Entry:
        """The version that `reference` names now. One round trip, so cheap enough to poll."""
        index, target = self._index(reference.name), reference.target
        version = index.aliases.get(target) if isinstance(target, str) else target
        if version is None or version not in index.manifests:
            known = ", ".join(f"{index.name}@{each}" for each in [*index.aliases, max(index.manifests)])
            raise ModelNotFound(f"The registry has no {reference}. Try one of these: {known}.")
        return index.entry(version)

    def fetch(self, entry: Entry) -> bytes:
        """The bytes that were published, or `BundleError`."""
        key, chunks = Keys(entry.name).chunks(entry.upload_id), []
        with self._connection.client() as client:
            for number in range(entry.chunk_count):
                if (chunk := client.hget(key, number)) is None:
                    raise BundleError(
                        f"Part of {entry} is missing from Redis. Publish it again, "
                        "and run Redis with `maxmemory-policy noeviction`."
                    )
                chunks.append(chunk)
        data = b"".join(chunks)
        if sha256(data).hexdigest() != entry.sha256:
            raise BundleError(f"{entry} in Redis does not match its checksum. Publish it again.")
        return data

    def close(self) -> None:
        self._connection.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _index(self, name: str) -> Index:
        keys = Keys(Reference(name).name)
        with self._connection.client() as client:
            hashes = (
                client.pipeline().hgetall(keys.state).hgetall(keys.versions).hgetall(keys.aliases).execute()
            )
        index = Index.decode(name, *hashes)
        if not index.manifests:
            raise ModelNotFound(
                f"Redis at {self._connection.address} has no model named {name}. "
                f"Publish one with `fenlei publish FILE --name {name}`."
            )
        return index
