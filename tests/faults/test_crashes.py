"""Workers and brokers that die, freeze, come and go, under both clients and both deliveries."""

import random
import time

import pytest
from confluent_kafka.admin import NewPartitions

from tests.faults.figures import FIGURES
from tests.faults.sizes import PATIENCE, SIZE
from tests.faults.stream import CLIENTS, Stream, each
from tests.worker.support import wait_for


def replace_by_force(stream, victim):
    stream.kill(victim)
    stream.start()
    FIGURES.record(stream, "seconds to resume after a kill", stream.catch_up(), 25)


def test_kills_at_random_moments(streams):
    def scenario(stream):
        chance = random.Random(stream.client + stream.delivery)
        for _ in range(SIZE.random_kills):
            time.sleep(chance.uniform(0, 1.5))
            replace_by_force(stream, chance.choice(stream.workers))
        # Chance seldom hits the few milliseconds that matter most.
        for point in SIZE.kill_points:
            stream.staff(2)
            stream.workers[0].freeze_at(point)
            replace_by_force(stream, stream.workers[0])
        stream.verify()

    each(streams, scenario)


@pytest.mark.parametrize("point", SIZE.freeze_points)
def test_a_worker_frozen_past_its_session(streams, point):
    def scenario(stream):
        sleeper = stream.workers[0]
        sleeper.freeze_at(point)
        # The other worker has its partitions by then, and has done again what it holds.
        FIGURES.record(stream, "seconds to resume after a freeze", stream.catch_up(), 25)
        sleeper.thaw()
        sleeper.wait_working()
        stream.verify()

    each(streams, scenario)


def test_workers_of_both_clients_join_and_leave(streams):
    def scenario(stream):
        (other,) = set(CLIENTS) - {stream.client}
        for _ in range(SIZE.rounds):
            for client in (other, stream.client):
                stream.start(client=client).wait_working()
                FIGURES.record(stream, "seconds to exit on SIGTERM", stream.terminate(stream.workers[-2]), 5)
        stream.verify()

    each(streams, scenario)


def test_partitions_are_added(streams):
    def scenario(stream):
        stream.brokers.admin.create_partitions([NewPartitions(stream.source, 6)])[stream.source].result()

        def assigned():
            return sum(len(worker.samples("fenlei_consumer_lag")) for worker in stream.workers)

        wait_for(lambda: assigned() == 6, PATIENCE)
        wait_for(lambda: any(each.partition() == 5 for each in stream.brokers.read(stream.source)), PATIENCE)
        stream.verify()

    each(streams, scenario)


def test_the_broker_is_killed_and_a_worker_stopped_meanwhile(streams, brokers):
    def stop_one(stream):
        if len(stream.workers) > 1:
            time.sleep(0.3)
            seconds = stream.terminate(stream.workers[0])
            FIGURES.record(stream, "seconds to exit on SIGTERM, broker down", seconds, 5)

    def resume(stream):
        FIGURES.record(stream, "seconds to resume after the broker's return", stream.catch_up(), 20)

    said = {worker: len(worker.log) for stream in streams for worker in stream.workers}
    for seconds in SIZE.outage_seconds:
        with brokers.dead(brokers.nodes[0]):
            each(streams, stop_one)
            time.sleep(seconds)
        each(streams, resume)
    each(streams, Stream.verify)
    for worker, length in said.items():
        news = worker.log[length:]
        assert "Traceback" not in news and news.count("\n") < 60 * len(SIZE.outage_seconds), news


def test_restarts_with_an_instance_id(shared_streams):
    def scenario(stream):
        stream.staff(1)
        while stream.workers:
            FIGURES.record(stream, "seconds to exit on SIGTERM", stream.terminate(stream.workers[0]), 5)
        stream.start(instance_id="one").wait_working()
        for _ in range(SIZE.rounds):
            stream.workers[0].freeze_at("written")
            stream.kill(stream.workers[0])
            stream.start(measured=True, instance_id="one")
            FIGURES.record(stream, "seconds to resume with --instance-id", stream.catch_up(), 5)
        stream.verify()

    # Starting a process is most of that time, so a form that judges it starts one at a time.
    for together in [[stream] for stream in shared_streams] if SIZE.judges_times else [shared_streams]:
        each(together, scenario)
