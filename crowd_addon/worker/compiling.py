"""Compiles the kernels that the cache lacks on all cores, in processes that share the cache.

Each process takes the next kernel whose lock is free. So a bake that starts while the add-on is
compiling in the background helps with that, and no kernel is compiled twice.
"""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, suppress

from numba.core.errors import NumbaError

from ..core import simulation, warm_up
from ..core.build import check
from ..core.errors import CrowdError
from ..core.maths.kernel import has_cache, is_stored
from ..core.maths.kernel_signatures import Signature, listed_signatures
from ..core.maths.parallel import thread_count
from ..core.maths.warm_up_notes import (
    can_keep_kernels,
    is_warmed_up,
    note_warmed_up,
    warm_up_folder,
)
from ..core.scenario.scenario import Scenario
from ..core.system.file_lock import try_lock
from ..core.system.garbage_collector import collector_paused
from ..core.system.resources import free_memory
from .process import Compiler
from .runs import Progress
from .task import ALL_WARM_UPS, BAKE_WARM_UPS

_MOST_PROCESSES = 16  # with more, all wait for the longest kernel
_PROCESS_BYTES = 600e6
_KERNELS_PER_PROCESS = 3  # fewer do not repay its start
_RETRY = 0.1  # seconds between two tries for a kernel that another process has


def compile_for(scenario: Scenario, threads: int | None, progress: Progress) -> Progress:
    """Compile the listed kernels that a simulation needs, and return the progress left."""
    if is_warmed_up(ALL_WARM_UPS):
        return progress
    names = [name for name in warm_up.needed_by(check(scenario)) if not is_warmed_up(name)]
    return compile_listed(names, threads, progress, share=0.7)


def compile_for_bake(threads: int | None, progress: Progress) -> None:
    """Compile the kernels that a bake uses after its simulation."""
    if not is_warmed_up(BAKE_WARM_UPS) and can_keep_kernels():
        names = [each.__name__ for each in warm_up.BAKE_WARM_UPS]
        _warm_up([*names, warm_up.POSING], threads, progress)
        note_warmed_up(BAKE_WARM_UPS)


def compile_everything(threads: int | None, progress: Progress) -> None:
    """Compile the kernels of all warm-ups, unless another process is doing the same."""
    with suppress(OSError), try_lock(warm_up_folder() / f"{ALL_WARM_UPS}.lock") as is_locked:
        if is_locked:
            first, *others = warm_up.WARM_UPS
            _warm_up([first, warm_up.POSING, *others], threads, progress)
            note_warmed_up(BAKE_WARM_UPS)
            note_warmed_up(ALL_WARM_UPS)


def run_warm_up(name: str) -> None:
    """Run one warm-up in this process, which compiles or loads all of its kernels."""
    if name != warm_up.POSING and (sample := warm_up.WARM_UPS[name]()):
        simulation.run(sample, None, lambda stage, part: None)
    note_warmed_up(name)


def compile_listed(
    names: Sequence[str], threads: int | None, progress: Progress, share: float = 1.0
) -> Progress:
    """Compile the listed kernels of some warm-ups, here and in a process for each further core.

    If any is missing, that takes `share` of the progress. It returns the progress left.
    """
    missing = _missing(names)
    if not missing or not can_keep_kernels():
        return progress
    total = len(missing)

    def tell(left: int) -> None:
        progress(warm_up.COMPILING, share * (1 - left / total))

    limits = _MOST_PROCESSES, total / _KERNELS_PER_PROCESS, free_memory() / _PROCESS_BYTES
    # Where files cannot be locked, the warm-ups compile in this process alone.
    with suppress(OSError), ExitStack() as helpers:
        with suppress(CrowdError):  # this process can do without them
            for _ in range(int(min(thread_count(threads), *limits)) - 1):
                helpers.enter_context(closing(Compiler(list(names))))
        while missing:
            missing = _compile_free(missing, tell)
            time.sleep(_RETRY if missing else 0)
    return lambda stage, part: progress(stage, share + part * (1 - share))


def help_compile(names: Sequence[str]) -> None:
    """Compile those listed kernels of some warm-ups that no other process has taken."""
    _compile_free(_missing(names), lambda left: None)


def loading_kernels() -> Iterator[None]:
    """Load those kernels of walking that are on disk, and yield before each."""
    for signature in listed_signatures([warm_up.walking_warm_up.__name__]):
        yield
        if is_stored(signature.kernel, signature.arguments):
            signature.kernel.compile(signature.arguments)


def _warm_up(names: Sequence[str], threads: int | None, progress: Progress) -> None:
    """Compile the listed kernels of the warm-ups that have not run yet, and then run those."""
    names = [name for name in names if not is_warmed_up(name)]
    compile_listed(names, threads, progress)
    for name in names:
        run_warm_up(name)


def _missing(names: Sequence[str]) -> list[Signature]:
    """Return the listed signatures that could be stored on disk, and are not."""
    signatures = listed_signatures(names) if names else []
    return [x for x in signatures if has_cache(x.kernel) and not is_stored(x.kernel, x.arguments)]


def _compile_free(signatures: list[Signature], tell: Callable[[int], None]) -> list[Signature]:
    """Compile each kernel whose lock is free, and return the rest. `tell` hears how many remain."""
    taken: list[Signature] = []
    for index, signature in enumerate(signatures):
        tell(len(signatures) - index + len(taken))
        # One lock for all of a kernel's signatures, as they share an index file.
        lock = warm_up_folder() / f"{signature.module.rpartition('.')[2]}.{signature.name}.lock"
        with try_lock(lock) as is_locked, collector_paused():
            if not is_locked:
                taken.append(signature)
            elif not is_stored(signature.kernel, signature.arguments):
                with suppress(NumbaError, TypeError):  # the list is outdated
                    signature.kernel.compile(signature.arguments)
    return taken
