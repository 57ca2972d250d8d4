"""Independent jobs on this machine's cores or on a Dask cluster, with the same results on either."""

import logging
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from cogzoo.support.blame import place_in_user_code
from cogzoo.support.extras import require


@dataclass(frozen=True)
class Workers:
    """Where independent jobs run.

    Attributes:
        jobs: The number of processes on this machine. By default, one per core.
        scheduler: The address of a Dask scheduler, whose workers run the jobs instead.
    """

    jobs: int | None = None
    scheduler: str | None = None

    def run[Result](self, calls: Sequence[Callable[[], Result]]) -> Iterator[tuple[int, Result | Exception]]:
        """Each call's index and its result or exception, as they finish."""
        if calls:
            yield from (self._on_cluster if self.scheduler else self._here)(calls)

    def gather[Result](
        self, calls: Sequence[Callable[[], Result]], update: Callable[..., None] = lambda *_, **__: None
    ) -> list[Result]:
        """Every result in order, for work that is of no use in part: the first failure is raised."""
        update(total=len(calls))
        results = {}
        for index, result in self.run(calls):
            if isinstance(result, BaseException):
                raise result
            results[index] = result
            update(1)
        return [results[index] for index in range(len(calls))]

    def _here[Result](self, calls: Sequence[Callable[[], Result]]) -> Iterator[tuple[int, Result | Exception]]:
        from joblib import Parallel, cpu_count, delayed
        from joblib.externals.loky.process_executor import TerminatedWorkerError

        jobs, waiting, suspects = min(self.jobs or cpu_count(), len(calls)), dict(enumerate(calls)), 0
        while waiting:
            # A job that kills its process takes the others down too, so those that were running then go one by one.
            batch = list(waiting)[: 1 if suspects else None]
            suspects = max(suspects - 1, 0)
            try:
                parallel = Parallel(jobs, return_as="generator_unordered", batch_size=1)
                for index, result in parallel(delayed(_attempt)(index, calls[index]) for index in batch):
                    del waiting[index]
                    yield index, result
            except TerminatedWorkerError:
                if len(batch) > 1:
                    suspects = jobs
                else:
                    del waiting[batch[0]]
                    yield batch[0], OSError("its process died, perhaps for lack of memory")

    def _on_cluster[Result](self, calls: Sequence[Callable[[], Result]]) -> Iterator[tuple[int, Result | Exception]]:
        require("cluster", "distributed")
        from distributed import Client, KilledWorker, as_completed

        with Client(self.scheduler, timeout=20) as client:
            if not client.nthreads():
                logging.getLogger("cogzoo").warning("%s has no workers yet. Waiting for one.", self.scheduler)
            indices = {client.submit(_attempt, index, call, pure=False): index for index, call in enumerate(calls)}
            for future in as_completed(indices):
                try:
                    yield future.result()
                except KilledWorker as error:  # the scheduler has already tried it on other workers
                    yield indices[future], error


def _attempt[Result](index: int, call: Callable[[], Result]) -> tuple[int, Result | Exception]:
    from threadpoolctl import threadpool_limits

    try:
        with threadpool_limits(1):  # sums then do not depend on the machine's number of cores
            return index, call()
    except Exception as error:
        place_in_user_code(error)
        return index, error
