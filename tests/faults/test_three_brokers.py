"""A replicated cluster that loses a node."""

from devtools.servers import kafka_cluster
from tests.faults.figures import FIGURES
from tests.faults.sizes import SIZE
from tests.faults.stream import Brokers, Stream, each


def test_one_broker_of_three_is_killed(open_streams, folder):
    def resume(stream):
        FIGURES.record(stream, "seconds to resume with one broker of three dead", stream.catch_up(), 25)

    with kafka_cluster(folder / "three", 3, SIZE.broker_settings) as cluster:
        brokers = Brokers(*cluster)
        with open_streams(brokers) as streams:
            each(streams, lambda stream: stream.staff(1))
            # The worst one to lose leads partitions and is a coordinator of groups.
            offsets = brokers.admin.list_topics(timeout=30).topics["__consumer_offsets"]
            with brokers.dead(brokers.nodes[offsets.partitions[0].leader - 1]):
                each(streams, resume)
            each(streams, Stream.verify)
