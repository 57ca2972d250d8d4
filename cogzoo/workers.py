"""Independent jobs on this machine's cores or on a Dask cluster, with the same results on either."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from cogzoo.extras import require


@dataclass(frozen=True)
class Workers:
    jobs: int | None = None  # processes on this machine; by default, one a core
    scheduler: str | None = None  # a Dask scheduler's address

    def run(self, calls: Sequence[Callable[[], Any]]) -> Iterator[tuple[int, Any]]:
        """Each call's index and its result or exception, as they finish."""
        if not calls:
            return
        if self.scheduler:
            yield from self._on_cluster(calls)
            return
        from joblib import Parallel, cpu_count, delayed

        parallel = Parallel(min(self.jobs or cpu_count(), len(calls)), return_as="generator_unordered", batch_size=1)
        yield from parallel(delayed(_attempt)(index, call) for index, call in enumerate(calls))

    def _on_cluster(self, calls: Sequence[Callable[[], Any]]) -> Iterator[tuple[int, Any]]:
        require("cluster", "distributed")
        from distributed import Client, KilledWorker, as_completed

        with Client(self.scheduler, timeout=20) as client:
            indices = {client.submit(_attempt, index, call, pure=False): index for index, call in enumerate(calls)}
            for future in as_completed(indices):
                try:
                    yield future.result()
                except KilledWorker as error:  # the scheduler has already tried it on other workers
                    yield indices[future], error


def _attempt(index: int, call: Callable[[], Any]) -> tuple[int, Any]:
    from threadpoolctl import threadpool_limits

    try:
        with threadpool_limits(1):  # sums then do not depend on the machine's number of cores
            return index, call()
    except Exception as error:
        return index, error
