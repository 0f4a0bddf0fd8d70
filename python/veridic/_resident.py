"""Keeps the command running between calls, for work that is over sooner than a process starts.

It is the child that the MCP server runs its tools in: each line of its input is a command line in
JSON, and it ends when its input does.
"""

import atexit
import contextlib
import json
import os
import subprocess
from collections.abc import Mapping
from typing import Any

from . import _command
from ._command import VeridicError, command_line, executable, input_error, stop
from ._records import Record

# Starts a line that tells of progress or of the end. JSON cannot hold it unescaped.
SEPARATOR = b"\x1e"
# glibc would hand freed memory back at once, and the next call would fault it all in again.
KEEP_MEMORY = {"MALLOC_TRIM_THRESHOLD_": str(64 << 20), "MALLOC_MMAP_THRESHOLD_": str(32 << 20)}


def surroundings() -> tuple[object, ...]:
    """What a process takes from its parent when it starts."""
    here = os.stat(".")
    return executable(), here.st_dev, here.st_ino, dict(os.environ)


class Resident:
    def __init__(self) -> None:
        self.surroundings = surroundings()
        self.process = subprocess.Popen(
            [executable(), "mcp", "--engine"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=KEEP_MEMORY | os.environ,
        )

    def is_fresh(self) -> bool:
        return self.process.poll() is None and self.surroundings == surroundings()

    def run(self, order: bytes) -> tuple[bytes, Record | None]:
        """What was printed, and the error if there was one."""
        orders, answers = self.process.stdin, self.process.stdout
        assert orders and answers
        with contextlib.suppress(BrokenPipeError):
            orders.write(order + b"\n")
            orders.flush()
        printed: list[bytes] = []
        for text in answers:
            if not text.startswith(SEPARATOR):
                printed.append(text)
            elif (event := json.loads(text[1:], object_hook=Record)) == "Done":
                return b"".join(printed), None
            elif "Failed" in event:
                return b"", event.Failed
        raise VeridicError(f"the veridic command ended with code {self.process.wait()}")

    def close(self) -> None:
        with contextlib.suppress(BrokenPipeError), self.process:
            stop(self.process)


# A thread takes one out for as long as it uses it.
IDLE: list[Resident] = []


def json_of(command: str, options: Mapping[str, object]) -> Any:
    """What the command prints with --json."""
    line = command_line(command, {**options, "json": True}, ())
    try:
        order = json.dumps(line, ensure_ascii=False).encode()
    except UnicodeEncodeError:
        # JSON cannot hold a path that is not UTF-8.
        return _command.json_of(command, options)
    resident = take()
    try:
        printed, error = resident.run(order)
    except BaseException:
        resident.close()
        raise
    IDLE.append(resident)
    if error:
        raise input_error(error.message, error.location)
    return json.loads(printed, object_hook=Record)


def take() -> Resident:
    with contextlib.suppress(IndexError):
        while not (resident := IDLE.pop()).is_fresh():
            resident.close()
        return resident
    return Resident()


@atexit.register
def close_all() -> None:
    with contextlib.suppress(IndexError):
        while True:
            IDLE.pop().close()


# A forked worker would otherwise share the pipes, and read the answers of another.
os.register_at_fork(before=close_all)
