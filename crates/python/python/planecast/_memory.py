"""Refuses results that cannot fit. Linux would grant their memory, and then kill the process."""

import os
import sys


def limit() -> int:
    """The most bytes that this process could hold."""
    if sys.platform == "win32":
        return sys.maxsize  # It grants only what it has.
    import resource

    installed = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    allowed, _ = resource.getrlimit(resource.RLIMIT_AS)
    return installed if allowed == resource.RLIM_INFINITY else min(installed, allowed)


def check_fits(count: int, bytes_each: int) -> None:
    needed = count * bytes_each
    if needed > 2**20 and needed > limit():
        raise MemoryError(
            f"{count:,} results need {needed / 2**30:,.1f} GiB, and there are "
            f"{limit() / 2**30:,.1f}; cast fewer rays at once, or have `any` sum them by `sum_axis`"
        )
