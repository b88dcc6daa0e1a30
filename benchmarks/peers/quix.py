"""Quix Streams with the hand-tuned loop's classifier. It runs in an environment of its own."""

from pathlib import Path
from typing import Any

from quixstreams import Application

from benchmarks.peers import fasttext_model
from benchmarks.peers.job import accept_job


def main() -> None:
    job, _ = accept_job()
    predict = fasttext_model.load(Path(job.model), job.chinese)

    def classify(document: dict[str, str]) -> dict[str, Any]:
        [(label, score)] = predict([f"{document.get('title', '')} {document.get('text', '')}"])
        return {"id": document["id"], "label": label, "score": score}

    app = Application(
        job.bootstrap_servers,
        consumer_group=job.name,
        auto_offset_reset="earliest",
        processing_guarantee="exactly-once",
        commit_interval=1.0,
        consumer_poll_timeout=0.1,
        consumer_extra_config={"fetch.queue.backoff.ms": 10, "fetch.wait.max.ms": 10},
        producer_extra_config={"linger.ms": 20, "retry.backoff.ms": 5, "socket.nagle.disable": True},
        broker_availability_timeout=0,  # else checked after every record
        auto_create_topics=False,
        loglevel="WARNING",
    )
    app.dataframe(app.topic(job.input_topic)).apply(classify).to_topic(app.topic(job.name))
    app.run()


if __name__ == "__main__":
    main()
