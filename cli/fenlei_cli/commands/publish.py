"""`fenlei publish`."""

from pathlib import Path

from fenlei.defaults import DEFAULT_REDIS_URL, LIVE_ALIAS
from fenlei.errors import BundleError, UsageError
from fenlei_cli.options import RedisUrl


def publish(
    file: Path, *, name: str, alias: str = LIVE_ALIAS, redis_url: RedisUrl = DEFAULT_REDIS_URL
) -> None:
    """Store a bundle in Redis as the next version of a model.

    Parameters
    ----------
    file
        A bundle that `fenlei train` wrote.
    name
        The model's name. Its versions count from 1.
    alias
        The alias to point at the new version.
    """
    try:
        data = file.read_bytes()
    except OSError as error:
        raise UsageError(f"Cannot read {file}: {error.strerror}.") from None
    publish_bundle(data, name, alias, redis_url)


def publish_bundle(
    data: bytes, name: str, alias: str = LIVE_ALIAS, redis_url: str = DEFAULT_REDIS_URL
) -> None:
    """Publish bytes that a worker could load, and print the version that they became."""
    from fenlei.bundle import Bundle
    from fenlei.model import Model
    from fenlei.registry import Registry

    with Registry(redis_url) as registry:
        try:
            Model(Bundle.from_bytes(data), name)
        except BundleError as error:
            raise BundleError(f"Nothing was published. {error}") from None
        entry = registry.publish(name, data, alias)
    print(f"Published {entry} (digest {entry.digest}); {name}@{alias} now points at it.")
