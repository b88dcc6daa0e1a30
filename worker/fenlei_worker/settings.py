"""What a worker is told to do."""

from dataclasses import dataclass
from typing import Literal

from fenlei.errors import UsageError
from fenlei_worker.clients.interface import EARLIEST
from fenlei_worker.topics import check_name

Delivery = Literal["exactly-once", "at-least-once"]

INPUT_TOPIC = "news.documents"
OUTPUT_TOPIC = "news.labeled"
DEAD_LETTER_TOPIC = "news.dead-letters"
GROUP = "fenlei"


@dataclass(frozen=True)
class Settings:
    group: str = GROUP
    input_topics: tuple[str, ...] = (INPUT_TOPIC,)
    output_topic: str = OUTPUT_TOPIC
    dead_letter_topic: str = DEAD_LETTER_TOPIC
    # Milliseconds since 1970, or EARLIEST or LATEST.
    start_from: int = EARLIEST
    delivery: Delivery = "exactly-once"
    instance_id: str | None = None

    def __post_init__(self) -> None:
        if not self.group or not self.input_topics:
            raise UsageError("Neither --group nor --input-topic may be empty.")
        for topic in (*self.input_topics, *self.output_topics):
            check_name("topic", topic)
        if self.instance_id is not None:
            check_name("instance id", self.instance_id)
        for topic in self.output_topics:
            if topic in self.input_topics:
                raise UsageError(
                    f"The topic {topic} is both an input and an output, so the worker would read its own "
                    "records for ever. Give --output-topic and --dead-letter-topic names of their own."
                )
        if self.output_topic == self.dead_letter_topic:
            raise UsageError(
                f"Events and dead letters would be mixed on {self.output_topic}. "
                "Give --dead-letter-topic another name."
            )

    @property
    def output_topics(self) -> tuple[str, ...]:
        return (self.output_topic, self.dead_letter_topic)
