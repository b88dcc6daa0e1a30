"""`fenlei worker`."""

from datetime import UTC, datetime
from typing import Annotated

from cyclopts import Parameter

from fenlei.defaults import DEFAULT_REDIS_URL
from fenlei.errors import UsageError
from fenlei_cli.kafka_options import KafkaOptions
from fenlei_cli.logs import start_logging
from fenlei_cli.options import RedisUrl
from fenlei_worker.clients.interface import EARLIEST, LATEST
from fenlei_worker.settings import DEAD_LETTER_TOPIC, GROUP, INPUT_TOPIC, OUTPUT_TOPIC, Delivery, Settings


def worker(
    *,
    model: str,
    redis_url: RedisUrl = DEFAULT_REDIS_URL,
    group: str = GROUP,
    input_topic: Annotated[tuple[str, ...], Parameter(show_default=" ".join)] = (INPUT_TOPIC,),
    output_topic: str = OUTPUT_TOPIC,
    dead_letter_topic: str = DEAD_LETTER_TOPIC,
    start_from: str = "earliest",
    delivery: Delivery = "exactly-once",
    instance_id: str | None = None,
    metrics_host: str = "127.0.0.1",
    metrics_port: int = 9464,
    kafka: KafkaOptions | None = None,
) -> None:
    """Label documents from Kafka, until SIGTERM or Ctrl-C.

    Parameters
    ----------
    model
        A bundle file, or a model in Redis: `news`, `news@3`, `news@shadow`.
    group
        The consumer group. Its workers share the partitions.
    input_topic
        Where documents come from. May repeat.
    output_topic
        Where events go.
    dead_letter_topic
        Where records go that are not documents.
    start_from
        Where a new group starts: `earliest`, `latest`, or a time such as `2027-01-01T08:00+08:00`.
    delivery
        With `at-least-once` there are no transactions, and a fault may repeat events.
    instance_id
        A stable name of this replica's own, for quick restarts.
    metrics_host
        The address of /metrics, /healthz and /readyz.
    metrics_port
        Their port; 0 takes a free one.
    """
    inputs = dict.fromkeys(name for names in input_topic for name in names.split(",") if name)
    start = _starting_time(start_from)
    settings = Settings(
        group, tuple(inputs), output_topic, dead_letter_topic, start, delivery, instance_id or None
    )
    client = (kafka or KafkaOptions()).connect()

    from fenlei_worker.process import run_until_signal
    from fenlei_worker.worker import Worker

    start_logging()
    run_until_signal(Worker(client, settings), model, redis_url, metrics_host, metrics_port)


def _starting_time(text: str) -> int:
    """A time without a zone is in UTC, so that replicas on differently set machines agree."""
    if text in ("earliest", "latest"):
        return EARLIEST if text == "earliest" else LATEST
    if text.isdecimal() and len(text) == len("1798761600000"):
        return int(text)
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        raise UsageError(
            "--start-from takes earliest, latest, a time such as 2027-01-01T08:00+08:00, "
            f"or milliseconds since 1970; not {text!r}."
        ) from None
    return max(int(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() * 1000), 0)
