"""Real servers on loopback, without Docker or root."""

from devtools.servers.cluster import kafka_cluster
from devtools.servers.kafka import KafkaServer
from devtools.servers.process import free_port
from devtools.servers.redis import RedisServer

__all__ = ["KafkaServer", "RedisServer", "free_port", "kafka_cluster"]
