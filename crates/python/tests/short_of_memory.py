"""Does work under a limit on the address space. Each try has a process of its own."""

import os
import resource
import signal
import traceback

REFUSED = 3


def leave(spare, kind=resource.RLIMIT_AS):
    """Lets this process take only so many bytes more."""
    with open("/proc/self/statm") as sizes:
        pages = int(sizes.read().split()[0 if kind == resource.RLIMIT_AS else 5])
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    resource.setrlimit(kind, (pages * resource.getpagesize() + spare,) * 2)


def is_done(work, spare):
    """False if it was refused. Any other end fails the test."""
    if os.fork() == 0:
        status = 1
        try:
            signal.alarm(60)
            leave(spare)
            work()
            status = 0
        except MemoryError:
            status = REFUSED
        except BaseException:  # noqa: BLE001 (the status reports it)
            traceback.print_exc()
        finally:
            os._exit(status)
    status = os.waitstatus_to_exitcode(os.wait()[1])
    assert status in (0, REFUSED), f"it ended with {status} when {spare >> 20} MiB were left"
    return status == 0


def climb(work, enough):
    """Raises the limit until the work is done. It must be refused at first, and not for long."""
    spare = 6 << 20
    assert not is_done(work, spare)
    while not is_done(work, spare):
        assert spare < enough << 20, f"it is still refused with {spare >> 20} MiB"
        spare += spare // 5
