"""Opens a folder's checks.html in headless Chromium, with WebGPU and without.

Usage: run.py FOLDER. The variable CHROMIUM names the browser, if it is not `chromium`.
"""

import functools
import os
import queue
import signal
import subprocess
import sys
import tempfile
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

SECONDS_FOR_A_TEST = 300
QUIET = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]

lines: queue.Queue[str] = queue.Queue()


class Handler(SimpleHTTPRequestHandler):
    def do_POST(self) -> None:
        lines.put(self.rfile.read(int(self.headers["Content-Length"])).decode())
        self.send_response(204)
        self.end_headers()

    def log_message(self, format: str, *args: object) -> None:
        pass


def outcome(browser: subprocess.Popen[bytes]) -> str:
    waited = 0
    while browser.poll() is None and waited < SECONDS_FOR_A_TEST:
        try:
            line = lines.get(timeout=1)
        except queue.Empty:
            waited += 1
            continue
        if not line.startswith("test "):
            return line
        print(line, flush=True)
        waited = 0
    return f"failed: Chromium ended, or gave no outcome in {SECONDS_FOR_A_TEST} s"


def passes(url: str, flags: list[str]) -> bool:
    # Chromium does not start as root with its sandbox.
    as_root = ["--no-sandbox"] if os.geteuid() == 0 else []
    program = os.environ.get("CHROMIUM", "chromium")
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile,
        tempfile.TemporaryFile("w+") as log,
    ):
        command = [program, *QUIET, *as_root, *flags, f"--user-data-dir={profile}", url]
        with subprocess.Popen(command, stderr=log, start_new_session=True) as browser:
            try:
                line = outcome(browser)
            finally:
                if browser.poll() is None:
                    os.killpg(browser.pid, signal.SIGKILL)
        if line != "passed":
            log.seek(0)
            print(*log.readlines()[-20:], sep="", file=sys.stderr)
    print(line)
    return line == "passed"


def main(folder: str) -> int:
    server = ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(Handler, directory=folder))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    url = f"http://127.0.0.1:{server.server_port}/checks.html"
    return 0 if passes(url, []) and passes(f"{url}?gpu", ["--enable-unsafe-webgpu"]) else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
