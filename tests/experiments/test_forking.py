"""Each case has a process of its own, since pytest's has threads and so would not fork."""

import subprocess
import sys

import psutil
import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks")

START = """
import os, signal, threading, time
from seglab.core.parallel import set_thread_limit
from seglab.experiments.forking import fork_map
from seglab.experiments.progress import progress

set_thread_limit(2)
list(progress(range(3), "An earlier pass"))
"""
WHERE = "print(os.getpid() in fork_map(lambda _: os.getpid(), range(9)))"


def command(code):
    return [
        sys.executable,
        "-c",
        f"import os; os.environ['OPENBLAS_NUM_THREADS'] = '1'{START}{code}",
    ]


@pytest.mark.parametrize(
    ("code", "last_line"),
    [
        ("print(*fork_map(lambda n: n * n, range(40)))", " ".join(str(n * n) for n in range(40))),
        (WHERE, "False"),
        (f"threading.Thread(target=time.sleep, args=[99], daemon=True).start(); {WHERE}", "True"),
        ("list(fork_map(lambda n: 1 // n, range(4)))", "ZeroDivisionError"),
        ("list(fork_map(lambda _: signal.raise_signal(9), range(4)))", "ChildProcessError"),
    ],
    ids=["in order", "elsewhere", "not beside a thread", "an error", "a killed worker"],
)
def test_forked_work(code, last_line):
    ended = subprocess.run(command(code), capture_output=True, text=True, timeout=60)
    assert (ended.stdout or ended.stderr).splitlines()[-1].startswith(last_line)


def test_workers_end_when_their_parent_is_killed(wait_for):
    code = (
        r"list(fork_map(lambda _: os.write(1, b'%d\n' % os.getpid()) and time.sleep(99), [0, 1]))"
    )
    with subprocess.Popen(command(code), stdout=subprocess.PIPE) as parent:
        workers = [psutil.Process(int(parent.stdout.readline())) for _ in range(2)]
        parent.kill()

    def has_ended(worker):
        try:
            return worker.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    assert parent.pid not in [worker.pid for worker in workers]
    assert wait_for(lambda: all(map(has_ended, workers)), seconds=30)
