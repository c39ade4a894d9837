import os
import signal
import subprocess
import sys

import psutil
import pytest

from seglab.core.errors import InputError
from seglab.core.parallel import limit_threads
from seglab.experiments.forking import fork_map

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks")

ORPHANING = """
import os, time
from seglab.core.parallel import set_thread_limit
from seglab.experiments.forking import fork_map

set_thread_limit(2)
list(fork_map(lambda _: os.write(1, b"%d\\n" % os.getpid()) and time.sleep(200), range(2)))
"""


@pytest.fixture(autouse=True)
def two_workers():
    with limit_threads(2):
        yield


def test_results_come_in_order_from_other_processes():
    squares, workers = zip(*fork_map(lambda n: (n * n, os.getpid()), range(100)), strict=True)
    assert list(squares) == [n * n for n in range(100)]
    assert os.getpid() not in workers


def test_a_workers_error_reaches_the_caller():
    def refuse(number):
        raise InputError(f"not {number}")

    with pytest.raises(InputError, match="not 0"):
        list(fork_map(refuse, range(4)))


def test_a_killed_worker_is_an_error_and_no_hang():
    with pytest.raises(ChildProcessError, match="killed"):
        list(fork_map(lambda _: os.kill(os.getpid(), signal.SIGKILL), range(4)))


def test_workers_end_when_their_parent_is_killed(wait_for):
    with subprocess.Popen([sys.executable, "-c", ORPHANING], stdout=subprocess.PIPE) as parent:
        workers = [psutil.Process(int(parent.stdout.readline())) for _ in range(2)]
        parent.kill()

    def has_ended(worker):
        try:
            return worker.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    assert wait_for(lambda: all(map(has_ended, workers)), seconds=30)
