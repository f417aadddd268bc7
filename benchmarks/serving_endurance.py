"""Five minutes of `linear` at its target rate with explanations beside it, then a burst."""

from collections import Counter
from collections.abc import Iterator

import ghirbal
from benchmarks.harness import Figure
from benchmarks.serving import CONNECTIONS, LINEAR_BURST_TEXTS, burst, linear_folder, served

_RATE, _EXPLANATIONS_RATE = 2_000, 5
_MINUTES, _ROUND_SECONDS = 5, 5


def run() -> Iterator[Figure]:
    with linear_folder() as folder, served(folder) as service:
        statuses, memory = Counter(), [service.megabytes()]
        for minute in range(1, _MINUTES + 1):
            # Counted in requests, so that a busy machine takes longer and does no less.
            while statuses.total() < 60 * minute * (_RATE + _EXPLANATIONS_RATE):
                posts = service.requests(_ROUND_SECONDS, CONNECTIONS, rate=_RATE)
                explanations = service.requests(_ROUND_SECONDS, 1, rate=_EXPLANATIONS_RATE, path="/v1/explain")
                for tally in service.load(posts, explanations):
                    statuses += tally.statuses
            memory.append(service.megabytes())
        yield Figure("answers in five minutes, by status", str(dict(statuses)))
        yield Figure("MB at the start and after each minute", ", ".join(f"{size:.0f}" for size in memory), "", "flat")
        yield from burst("then", service, LINEAR_BURST_TEXTS)
        yield Figure("wrong answers", service.wrong_answers(ghirbal.load(folder)), "", "0")
