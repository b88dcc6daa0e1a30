"""The services of docker-compose.yml as plain processes, with only addresses and paths replaced."""

import json
import os
import re
import subprocess
import sys
from functools import cache
from pathlib import Path

from devtools.programs import find_java, find_kafka_jars, find_program
from devtools.servers import KafkaServer, free_port

ROOT = Path(__file__).parents[2]
DEPLOY = ROOT / "deploy"
IMAGE_FILES = {
    "/opt/fenlei/news.jsonl": ROOT / "cli/fenlei_cli/sample/news.jsonl",
    "/opt/fenlei/feed.py": DEPLOY / "feed.py",
}


@cache
def services():
    """As Compose itself reads them, which fails on a file that it does not accept."""
    compose = find_program("docker-compose", "docker-compose")
    command = [compose, "--env-file", os.devnull, "config", "--format", "json"]
    clean = {name: value for name, value in os.environ.items() if not name.startswith(("FEED_", "COMPOSE_"))}
    return json.loads(subprocess.check_output(command, cwd=ROOT, env=clean))["services"]


def replaced(text, replacements):
    return re.sub("|".join(map(re.escape, replacements)), lambda found: str(replacements[found[0]]), text)


class ComposeKafka(KafkaServer):
    """Set up by the class that the apache/kafka image runs, from Compose's variables and nothing else."""

    def _prepare(self):
        inner, controller = f"127.0.0.1:{free_port()}", self.controller_address
        self.replacements = {
            "kafka:19092": inner,
            "//:19092": f"//{inner}",
            "127.0.0.1:9092": self.bootstrap_servers,
            "//:9092": f"//{self.bootstrap_servers}",
            "localhost:9093": controller,
            "/var/lib/kafka/data": self.folder / "data",
        }
        variables = {k: replaced(v, self.replacements) for k, v in services()["kafka"]["environment"].items()}
        java = [find_java(), *self.java_options, "-cp", find_kafka_jars() / "*"]
        options = []
        for kind in ("default", "mounted", "final"):
            (self.folder / kind).mkdir()
            options += [f"--{kind}-configs-dir", self.folder / kind]
        subprocess.run(
            [*java, "kafka.docker.KafkaDockerWrapper", "setup", *options], env=variables, check=True
        )
        return [*java, "kafka.Kafka", self.folder / "final" / "server.properties"]


class Containers:
    """Starts the services that run Fenlei's image."""

    def __init__(self, kafka, redis, folder):
        self._replacements = IMAGE_FILES | kafka.replacements | {"redis://redis:6379/0": redis.url}
        self._folder = folder
        self._started = []

    def start(self, service, command=None, **variables):
        definition = services()[service]
        own = {name: replaced(value, self._replacements) for name, value in definition["environment"].items()}
        path = {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
        words = [replaced(str(word), self._replacements) for word in command or definition["command"]]
        environment = os.environ | path | own | {name: str(value) for name, value in variables.items()}
        self._started.append(subprocess.Popen(words, env=environment, cwd=self._folder))
        return self._started[-1]

    def run(self, service, command=None, **variables):
        return self.start(service, command, **variables).wait(200)

    def close(self):
        for process in self._started:
            process.kill()
            process.wait()
