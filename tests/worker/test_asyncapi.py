"""What a worker really writes is what schemas/asyncapi.json says."""

import json
from dataclasses import replace

import pytest
from jsonschema import Draft7Validator

from devtools.schemas import FOLDER

API = json.loads((FOLDER / "asyncapi.json").read_bytes())


def check(channel, message):
    [name] = API["channels"][channel]["messages"]
    described = API["components"]["messages"][name]
    headers = {key: value.decode() for key, value in message.headers()}
    value = message.value().decode() if "contentType" in described else json.loads(message.value())
    for part, instance in (("headers", headers), ("payload", value)):
        Draft7Validator({"allOf": [described[part]], "components": API["components"]}).validate(instance)
    schema = API["components"]["schemas"][described["headers"]["$ref"].rpartition("/")[2]]
    assert headers.keys() - {"traceparent"} <= schema["properties"].keys()


@pytest.mark.parametrize("client_name", ["librdkafka"])
@pytest.mark.parametrize(("min_score", "channel"), [(0, "route"), (1, "review")])
def test_real_records(cluster, settings, run_worker, model, documents, name, min_score, channel):
    topics = {
        "documents": settings.input_topics[0],
        "labeled": settings.output_topic,
        "deadLetters": settings.dead_letter_topic,
        "route": f"{name}.route",
        "review": f"{name}.review",
    }
    for topic in topics.values():
        cluster.create(topic)
    values = [*map(json.dumps, documents[::20]), "{"]
    cluster.produce(
        topics["documents"], [{"value": each, "headers": {"traceparent": "t"}} for each in values]
    )
    routes = tuple((path, topics["route"]) for path in model.taxonomy.paths)
    run_worker(
        replace(
            settings, routes=routes, review_topic=topics["review"], keep_fields="all", min_score=min_score
        )
    )
    for each in ("deadLetters", "labeled", channel):
        for message in cluster.read_at_least(topics[each], 1):
            check(each, message)
    for message in cluster.read(topics["documents"])[:-1]:
        check("documents", message)
