"""`fenlei worker` as a process: sharing, kills, signals and endpoints."""

import json
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

from devtools.servers import free_port
from fenlei_cli.main import main
from tests.worker.processes import event_ids, feed
from tests.worker.support import wait_for


@contextmanager
def steady_feed(cluster, topic, documents):
    """Produces until the block ends. Gives the records sent so far."""
    sent, done = [], threading.Event()

    def produce():
        while not done.wait(0.02):
            records = feed(documents, 60, start=len(sent))
            cluster.produce(topic, records)
            sent.extend(records)

    with ThreadPoolExecutor(1) as pool:
        feeding = pool.submit(produce)
        try:
            yield sent
        finally:
            done.set()
        feeding.result()


def test_workers_that_join_die_and_leave_lose_and_repeat_nothing(cluster, settings, start_process, documents):
    source = cluster.create(settings.input_topics[0], 4)
    first = start_process(instance_id="first").wait_ready()
    with steady_feed(cluster, source, documents) as sent:
        second = start_process()
        wait_for(lambda: first.total() and second.total())

        def owned(worker):
            return [sample.labels["partition"] for sample in worker.samples("fenlei_consumer_lag")]

        wait_for(lambda: len(owned(second)) == 2 and sorted(owned(first) + owned(second)) == list("0123"))
        first.process.kill()
        first = start_process(instance_id="first")
        wait_for(first.total)
        assert second.terminate() == 0
    ids = event_ids(cluster.read_at_least(settings.output_topic, len(sent)))
    assert first.terminate() == 0
    assert sorted(event_ids(cluster.read(settings.output_topic))) == list(range(len(sent)))
    assert sorted(ids, key=lambda n: n % 97) == sorted(ids, key=lambda n: (n % 97, n))


def test_a_model_from_redis_and_what_the_endpoints_say(
    cluster, settings, start_process, documents, bundle_path, redis_url, name
):
    sources = [cluster.create(f"{name}.{each}", 2) for each in "ab"]
    environment = {"FENLEI_INPUT_TOPIC": ",".join(sources), "FENLEI_REDIS_URL": redis_url}
    worker = start_process(environment, model="news", input_topic=None)
    wait_for(lambda: worker.get("/readyz") == (503, "waiting for the model\n"))
    assert (worker.get("/healthz")[0], worker.get("/other")[0]) == (200, 404)
    assert main(["publish", str(bundle_path), "--name=news", f"--redis-url={redis_url}"]) == 0
    cluster.produce(sources[0], feed(documents, 200))
    cluster.produce(sources[1], [{"key": b"k", "value": value} for value in (b"{", None, b'{"text": ""}')])
    worker.wait_ready()
    wait_for(lambda: worker.total() == 203)

    events = [json.loads(message.value()) for message in cluster.read_at_least(settings.output_topic, 201)]
    assert {event["model"] for event in events} == {"news@1"}

    def counts(metric):
        return Counter({tuple(each.labels.values()): each.value for each in worker.samples(metric)})

    statuses = [(event["status"], event["source"]["topic"]) for event in events]
    statuses += [("dead_letter", sources[1]), ("tombstone", sources[1])]
    assert counts("fenlei_documents_total") == Counter(statuses)
    categories = [(label["path"].split("/")[0],) for event in events for label in event["labels"]]
    assert counts("fenlei_labels_total") == Counter(categories)
    assert counts("fenlei_model_info") == {("news", "1"): 1}
    assert counts("fenlei_model_reloads_total") == {("ok",): 0, ("failed",): 0}
    assert set(+counts("fenlei_stage_seconds_count")) == {("read",), ("label",), ("commit",)}
    assert worker.total("fenlei_latency_seconds_bucket", le="300.0") == 202
    assert worker.total("fenlei_latency_seconds_sum") > 0
    wait_for(lambda: [each.value for each in worker.samples("fenlei_consumer_lag")] == [0] * 4)


@pytest.mark.parametrize("client_name", ["librdkafka"])
def test_sigterm_with_no_broker(start_process):
    worker = start_process(bootstrap_servers=f"127.0.0.1:{free_port()}")
    wait_for(lambda: worker.get("/readyz") == (503, "connecting to Kafka\n"))
    assert [sample.value for sample in worker.samples("fenlei_ready")] == [0]
    assert worker.terminate() == 0
