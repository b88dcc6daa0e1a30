"""Logs, on standard error."""

import logging


def start_logging(level: int = logging.INFO, client_level: int = logging.WARNING) -> None:
    """`level` is for Fenlei's own messages. `client_level` is for the Kafka clients'."""
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s", level=client_level)
    logging.getLogger("fenlei_worker").setLevel(level)
    # kafka-python warns of the ordinary retry with which a transaction begins.
    logging.getLogger("kafka").setLevel(max(client_level, logging.ERROR))
