"""Serve MLflow's UI on the logged runs, to this machine only. Ctrl-C stops it.

example:
  seglab ui --port 5001
"""

import os
import socket
import sys
from argparse import ArgumentParser, Namespace

from seglab.core.errors import InputError

HOST = "127.0.0.1"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--port", type=int, default=5000, help="default: %(default)s")


def main(arguments: Namespace) -> None:
    from seglab.experiments.redaction import without_secrets
    from seglab.experiments.store import open_store
    from seglab.experiments.tracking import close_dead_runs

    store = open_store()
    close_dead_runs(store)
    if store.uri.startswith(("http:", "https:")):
        print(f"The runs are on a server, which has its own UI: {without_secrets(store.uri)}")
        return
    try:
        socket.create_server((HOST, arguments.port)).close()
    except OSError, OverflowError:
        raise InputError(f"Port {arguments.port} is not free. Choose one with --port.") from None
    print(f"In a few seconds, open http://{HOST}:{arguments.port}", flush=True)
    # By default MLflow starts 16 processes, for jobs that seglab never gives it.
    os.environ["MLFLOW_SERVER_ENABLE_JOB_EXECUTION"] = "false"
    options = {
        "--backend-store-uri": store.uri,
        "--default-artifact-root": (store.home / "artifacts").as_uri(),
        "--host": HOST,
        "--port": str(arguments.port),
        "--workers": "1",
    }
    words = [word for option in options.items() for word in option]
    os.execv(sys.executable, [sys.executable, "-m", "mlflow", "ui", "--no-serve-artifacts", *words])
