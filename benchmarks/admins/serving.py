"""Both ends of running an application in a process of its own."""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from werkzeug.serving import make_server


def serve(application: Any) -> None:
    server = make_server("127.0.0.1", 0, application, threaded=True)
    print(f"http://127.0.0.1:{server.port}/admin/", flush=True)
    server.serve_forever()


@contextmanager
def running(framework: str, database: Path) -> Iterator[str]:
    """The address of its home page."""
    command = [sys.executable, Path(__file__).with_name(f"with_{framework}.py"), database]
    log = database.with_suffix(".log")
    with log.open("w") as errors, subprocess.Popen(command, stdout=subprocess.PIPE, stderr=errors, text=True) as server:
        try:
            if not (address := server.stdout.readline().strip()):
                raise RuntimeError(f"{framework} did not start:\n{log.read_text()}")
            yield address
        finally:
            server.terminate()
