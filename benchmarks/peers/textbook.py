"""The worker of the tutorials, batched: kafka-python, jieba and scikit-learn."""

import json
from pathlib import Path

import jieba
import joblib
from kafka import KafkaConsumer, KafkaProducer, OffsetAndMetadata
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.svm import LinearSVC

from benchmarks.corpus import Corpus
from benchmarks.peers.job import accept_job

BATCH = 2000
# Enough work that a commit costs next to nothing, and little enough that a run sees several.
BATCH_CHARACTERS = 400_000


def cut(text: str) -> list[str]:
    return list(jieba.cut(text))


def fit(corpus: Corpus) -> Pipeline:
    jieba.setLogLevel("WARNING")
    examples = [example for example in corpus.train if example.labels]
    vectorizer = TfidfVectorizer(analyzer=cut if corpus.chinese else str.split, sublinear_tf=True)
    pipeline = make_pipeline(vectorizer, LinearSVC())
    pipeline.fit([f"{each.title} {each.text}" for each in examples], [each.labels[0] for each in examples])
    return pipeline


def train(corpus: Corpus, path: Path) -> None:
    pipeline = fit(corpus)
    # SciPy would otherwise copy the weights into this order for every batch.
    pipeline[-1].coef_ = pipeline[-1].coef_.copy(order="F")
    joblib.dump(pipeline, path)


def main() -> None:
    job, stopping = accept_job()
    pipeline = joblib.load(job.model)
    classes = pipeline.classes_.tolist()
    consumer = KafkaConsumer(
        job.input_topic,
        bootstrap_servers=job.bootstrap_servers,
        group_id=job.name,
        auto_offset_reset="earliest",
        enable_auto_commit=False,
        isolation_level="read_committed",
        max_poll_records=min(BATCH, int(BATCH_CHARACTERS / job.mean_length) + 1),
    )
    producer = KafkaProducer(
        bootstrap_servers=job.bootstrap_servers,
        transactional_id=job.name,
        linger_ms=20,
        batch_size=256 * 1024,
        retry_backoff_ms=5,
    )
    producer.init_transactions()
    while not stopping.is_set():
        if not (partitions := consumer.poll(100)):
            continue
        documents = [json.loads(record.value) for records in partitions.values() for record in records]
        texts = [f"{document.get('title', '')} {document.get('text', '')}" for document in documents]
        scores = pipeline.decision_function(texts)
        # Two classes share one column, whose sign decides.
        best, margins = (scores.argmax(1), scores.max(1)) if scores.ndim == 2 else (scores > 0, abs(scores))
        producer.begin_transaction()
        for document, label, margin in zip(documents, best.tolist(), margins.tolist(), strict=True):
            event = {"id": document["id"], "label": classes[label], "score": margin}
            producer.send(job.name, json.dumps(event).encode(), document["id"].encode())
        offsets = {key: OffsetAndMetadata(read[-1].offset + 1, "", -1) for key, read in partitions.items()}
        producer.send_offsets_to_transaction(offsets, consumer.group_metadata())
        producer.commit_transaction()
    consumer.close()
    producer.close()


if __name__ == "__main__":
    main()
