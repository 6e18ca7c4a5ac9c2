"""Shares uneven jobs, such as route searches, among threads that end with the call."""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from threading import Event
from typing import TypeVar

Job = TypeVar("Job")
Result = TypeVar("Result")


def run_jobs(
    work: Callable[[int, Job], Result],
    jobs: Sequence[Job],
    threads: int,
    progress: Callable[[float], None] = lambda fraction: None,
) -> list[Result]:
    """Return `work(thread, job)` for each job, in order. `progress` runs in the caller's thread."""
    results: dict[int, Result] = {}
    waiting = iter(range(len(jobs)))
    stop = Event()

    def serve(thread: int) -> None:
        for index in waiting:
            results[index] = work(thread, jobs[index])
            if stop.is_set():
                return
            if thread == 0:
                progress(index / len(jobs))

    # The first job runs alone: it compiles the kernels, which the caller wants to hear of.
    for index in waiting:
        results[index] = work(0, jobs[index])
        if threads > 1 and len(jobs) > 2:
            break
        progress(index / len(jobs))
    else:
        return list(results.values())
    with ThreadPoolExecutor(threads - 1) as pool:
        others = [pool.submit(serve, thread) for thread in range(1, threads)]
        try:
            serve(0)
        finally:
            stop.set()
        for other in others:
            other.result()
    return [results[index] for index in range(len(jobs))]


def run_as_they_come(jobs: Iterable[Callable[[], Result]], threads: int) -> list[Result]:
    """Return the results of jobs, which other threads start on while this one makes the next.

    Once all are made, this thread takes on those that have not started.
    """
    if threads < 2:
        return [job() for job in jobs]
    with ThreadPoolExecutor(threads - 1) as pool:
        futures = [(job, pool.submit(job)) for job in jobs]
        own = {at: job() for at, (job, future) in [*enumerate(futures)][::-1] if future.cancel()}
        return [own[at] if at in own else future.result() for at, (_, future) in enumerate(futures)]
