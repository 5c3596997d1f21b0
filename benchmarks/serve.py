"""Time a new disease's top twenty, then put `kgsparql serve` under load on loopback.

    python benchmarks/serve.py [--clients 20] [--seconds 60] [OPTIONS OF SERVE]

It starts a server of its own, and exits with 1 if any answer was neither right nor "busy", or if
the runaway query wasn't stopped.
"""

import argparse
import random
import re
import resource
import signal
import subprocess
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from statistics import median

import httpx
import psutil

QUERY_SECONDS = 10
RUNAWAY = "SELECT (COUNT(*) AS ?n) { ?a ?b ?c . ?d ?e ?f . ?g ?h ?i }"
LABELS = "SELECT ?name { <%s> <http://www.w3.org/2000/01/rdf-schema#label> ?name } ORDER BY ?name"
# Each finds some diseases in any graph that has many.
TYPED = (
    *("parkinson", "alzheimer", "polycystic", "asthma", "psoria", "schizo", "diabetes", "crohn"),
    *("melanoma", "tuberous", "epilep", "hypertens", "arthritis", "fibrosis", "leukemia"),
    *("myeloma", "glioblas", "huntington", "colitis", "migraine"),
)


def cpu_seconds(process: psutil.Process) -> float:
    return sum(process.cpu_times()[:2])


def megabytes(process: psutil.Process) -> float:
    return process.memory_info().rss / 1e6


def imports() -> tuple[float, float]:
    """The wall and CPU seconds that it takes to import the three libraries."""
    start, before = time.perf_counter(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    subprocess.run([sys.executable, "-c", "import pandas, sklearn, pyoxigraph"], check=True)
    after = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    return time.perf_counter() - start, after - before


def essence(reply: httpx.Response) -> object:
    """What must be the same whenever a question is asked."""
    document = reply.json()
    return document["ranking"] if reply.url.path == "/api/rank" else document


def first_asks(client: httpx.Client, server: psutil.Process) -> dict[str, object]:
    """Ask each question once, alone, and time the rankings. Give the answers by address."""
    answers, costs = {}, {5: [], 0: []}
    for typed in TYPED:
        suggested = client.get("/api/suggest", params={"q": typed})
        answers[str(suggested.url)] = essence(suggested)
        diseases = [each["identifier"] for each in suggested.json() if each["kind"] == "disease"]
        for disease, evidence in zip(diseases, costs, strict=False):
            start, before = time.perf_counter(), cpu_seconds(server)
            asked = {"disease": disease, "top": 20, "evidence": evidence}
            reply = client.get("/api/rank", params=asked)
            cost = time.perf_counter() - start, cpu_seconds(server) - before
            if reply.is_success and str(reply.url) not in answers:
                costs[evidence].append(cost)
                answers[str(reply.url)] = essence(reply)
                query = LABELS % reply.json()["iris"][disease]
                labels = client.get("/sparql", params={"query": query}).raise_for_status()
                answers[str(labels.url)] = essence(labels)
    wall, cpu = map(median, zip(*(imports() for _ in range(3)), strict=True))
    print(f"Importing pandas, scikit-learn and pyoxigraph: {wall:.2f} s, {cpu:.2f} s of CPU")
    for evidence, found in costs.items():
        our_wall, our_cpu = map(median, zip(*found, strict=True))
        print(
            f"Top twenty with evidence={evidence}, median of {len(found)} new diseases: "
            f"{our_wall:.2f} s ({our_wall / wall:.2f} × the imports), "
            f"{our_cpu:.2f} s of CPU ({our_cpu / cpu:.2f} ×)"
        )
    return answers


def outcome(reply: httpx.Response, expected: object) -> str:
    if reply.status_code == 503 and reply.json()["error"]["type"] == "busy":
        return "busy"
    return "right" if reply.is_success and essence(reply) == expected else "wrong"


def under_load(
    url: str, server: psutil.Process, answers: dict[str, object], clients: int, seconds: float
) -> bool:
    start, before = time.monotonic(), cpu_seconds(server)

    def keep_asking(seed: int) -> Counter[str]:
        choose, outcomes = random.Random(seed).choice, Counter()
        with httpx.Client(timeout=120, trust_env=False) as client:
            while time.monotonic() - start < seconds:
                address = choose(list(answers))
                outcomes[outcome(client.get(address), answers[address])] += 1
        return outcomes

    def run_away() -> tuple[int, float]:
        reply = httpx.post(f"{url}sparql", data={"query": RUNAWAY}, timeout=120, trust_env=False)
        return reply.status_code, reply.elapsed.total_seconds()

    with ThreadPoolExecutor(clients + 1) as pool:
        asking = [pool.submit(keep_asking, seed) for seed in range(clients)]
        runaway, memory = pool.submit(run_away), [megabytes(server)]
        for _ in range(6):
            time.sleep(seconds / 6)
            memory.append(megabytes(server))
    outcomes = sum((each.result() for each in asking), Counter())
    status, stopped_after = runaway.result()
    workers = server.children()
    spent = sum(map(cpu_seconds, workers))
    time.sleep(1)
    is_idle = sum(map(cpu_seconds, workers)) - spent < 0.05
    print(
        f"{clients} clients for {seconds:g} s: {outcomes['right']:,} right, {outcomes['busy']:,} "
        f"busy, {outcomes['wrong']:,} wrong, in {cpu_seconds(server) - before:.0f} s of CPU\n"
        f"The server's memory in MB, at equal steps: {', '.join(f'{m:.0f}' for m in memory)}; "
        f"its {len(workers)} workers', at the end: {sum(map(megabytes, workers)):.0f}\n"
        f"The runaway query: HTTP {status} after {stopped_after:.1f} s, with a limit of "
        f"{QUERY_SECONDS} s. The workers are {'idle' if is_idle else 'still at work'}."
    )
    # It meets the limit on memory or the one on time, whichever comes first.
    is_stopped = status in (400, 504)
    return outcomes["right"] > 0 and not outcomes["wrong"] and is_stopped and is_idle


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--clients", type=int, default=20)
    parser.add_argument("--seconds", type=float, default=60)
    ours, options = parser.parse_known_args()
    command = ["-m", "kgsparql", "serve", "--port", "0", "--query-timeout", str(QUERY_SECONDS)]
    with subprocess.Popen(
        [sys.executable, *command, *options], stdout=subprocess.PIPE, text=True
    ) as process:
        try:
            url = re.findall(r"http://127\.0\.0\.1:\d+/$", process.stdout.readline().strip())[0]
            server, start = psutil.Process(process.pid), time.perf_counter()
            with httpx.Client(base_url=url, timeout=120, trust_env=False) as client:
                while (status := client.get("/api/status").json())["state"] == "starting":
                    time.sleep(0.5)
                if status["error"]:
                    sys.exit(status["error"])
                ready = time.perf_counter() - start
                print(f"Ready after {ready:.0f} s, and {cpu_seconds(server):.0f} s of CPU")
                answers = first_asks(client, server)
            return 0 if under_load(url, server, answers, ours.clients, ours.seconds) else 1
        finally:
            process.send_signal(signal.SIGTERM)
            with suppress(subprocess.TimeoutExpired):
                process.wait(10)
            process.kill()


if __name__ == "__main__":
    sys.exit(main())
