"""The other systems of scripts/roots.sh."""

import json

import harness

LONGEST_SECONDS = 7200


class System:
    """Sees `shared` as /shared, which is where its commands start."""

    def __init__(self, name, shared):
        self.name = name
        self.shared = shared
        self.root = harness.BUILD / "roots" / name
        harness.run(harness.ROOT / "scripts/roots.sh", "make", name, timeout=LONGEST_SECONDS)

    def run(self, *command, **options):
        return harness.run(harness.ROOT / "scripts/roots.sh", "run", self.name, *command,
                           env={"SHARED": str(self.shared)}, timeout=LONGEST_SECONDS, **options)

    def json(self, *command, **options):
        return json.loads(self.run(*command, "--json", **options).stdout)


def statuses_in(document):
    return {result["status"] for result in document["results"]}
