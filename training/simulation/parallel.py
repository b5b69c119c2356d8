"""Spreads independent tasks over all cores, behind a progress bar."""

import sys
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

import joblib  # type: ignore[import-untyped,unused-ignore]
from rich.console import Console
from rich.progress import track
from threadpoolctl import threadpool_limits

Result = TypeVar("Result")


def run_all(
    function: Callable[..., Result],
    tasks: Sequence[tuple[Any, ...]],
    description: str = "Simulating",
    jobs: int | None = None,
) -> list[Result]:
    """`function(*task)` for each task, in order. `jobs` is the number of processes.

    Each runs on one thread, so that the results do not depend on the number of cores.
    """
    jobs = max(1, min(jobs or joblib.cpu_count(), len(tasks)))
    console = Console(stderr=True)
    with threadpool_limits(1), joblib.parallel_config("loky", inner_max_num_threads=1):
        results = joblib.Parallel(jobs, return_as="generator")(
            joblib.delayed(function)(*task) for task in tasks
        )
        if not console.is_terminal:
            return list(_in_tenths(results, description, len(tasks)))
        return list(track(results, description, len(tasks), console=console, transient=True))


def _in_tenths(results: Iterator[Result], description: str, total: int) -> Iterator[Result]:
    """Progress for a log file, where a bar cannot be redrawn."""
    print(f"{description}:", end="", file=sys.stderr, flush=True)
    try:
        for done, result in enumerate(results, 1):
            if 10 * done // total > 10 * (done - 1) // total:
                print(f" {10 * (10 * done // total)}%", end="", file=sys.stderr, flush=True)
            yield result
    finally:
        print(file=sys.stderr)
