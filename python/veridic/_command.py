"""Finds the binary and runs it."""

import functools
import json
import os
import re
import subprocess
from collections.abc import Callable, Iterable, Mapping
from contextvars import ContextVar
from pathlib import Path
from typing import Any, NoReturn

from ._records import Record

# How long the command gets to end its sandbox and remove its folders.
GRACE_SECONDS = 10
BAD_INPUT = 3
# Takes a verification that is to run elsewhere, while its files still exist, and raises.
DIVERSION: ContextVar[Callable[[Mapping[str, object], Iterable[object]], NoReturn] | None]
DIVERSION = ContextVar("diversion", default=None)


class VeridicError(Exception):
    """No verdict could be given, or a piece of evidence does not hold."""


class InputError(VeridicError, ValueError):
    """Bad usage or input. `location` has `file`, `line` and `source` when code is at fault."""

    def __init__(self, message: str, location: Record | None = None) -> None:
        super().__init__(message, location)
        self.message, self.location = message, location

    def __str__(self) -> str:
        at = self.location
        where = f"\n  {at.file}:{at.line}: {at.get('source', '').strip()}" if at else ""
        return self.message + where


def executable() -> Path:
    """The command that does the work: $VERIDIC_BIN, else the one installed with this package."""
    if chosen := os.environ.get("VERIDIC_BIN"):
        return Path(chosen).absolute() if os.sep in chosen else Path(chosen)
    return installed()


@functools.cache
def installed() -> Path:
    """Reading the package's list of files costs more than a short command does."""
    from importlib import metadata

    found = metadata.distributions(name="veridic")
    for file in (file for package in found for file in package.files or []):
        if file.name == "veridic" and Path(file.locate()).is_file():
            return Path(file.locate()).resolve()
    raise FileNotFoundError("the veridic command is missing: install it, or set VERIDIC_BIN")


def text_of(command: str, options: Mapping[str, object] = {}, words: Iterable[object] = ()) -> str:
    """What the command prints. Any exit code but 0 is an error."""
    done = run(command, options, words)
    if done.returncode:
        raise failure(done)
    return done.stdout


def json_of(command: str, options: Mapping[str, object] = {}, words: Iterable[object] = ()) -> Any:
    """What the command prints with --json. A verdict's exit code is no error."""
    if command == "verify" and (divert := DIVERSION.get()):
        divert(options, words)
    return answer_of(run(command, {**options, "json": True}, words))


def answer_of(done: subprocess.CompletedProcess[str]) -> Any:
    try:
        answer = json.loads(done.stdout, object_hook=Record)
    except json.JSONDecodeError:
        raise failure(done) from None
    if isinstance(answer, Record) and answer.keys() == {"error"}:
        if done.returncode != BAD_INPUT:
            raise VeridicError(answer.error.message)
        raise input_error(answer.error.message, answer.error.location)
    return answer


def run(
    command: str, options: Mapping[str, object], words: Iterable[object], cwd: Path | None = None
) -> subprocess.CompletedProcess[str]:
    line = [str(executable()), *command_line(command, options, words)]
    pipe = subprocess.PIPE
    with subprocess.Popen(
        line, stdin=subprocess.DEVNULL, stdout=pipe, stderr=pipe, encoding="utf-8", cwd=cwd
    ) as process:
        try:
            output, complaints = process.communicate()
        except BaseException:
            stop(process)
            raise
    return subprocess.CompletedProcess(line, process.returncode, output, complaints)


def command_line(command: str, options: Mapping[str, object], words: Iterable[object]) -> list[str]:
    flags = [flag for name, value in options.items() for flag in as_flags(name, value)]
    return [*command.split(), *flags, "--", *map(as_word, words)]


def stop(process: subprocess.Popen[Any]) -> None:
    """Asks first: only the command can clean up after its sandbox."""
    process.terminate()
    try:
        process.wait(GRACE_SECONDS)
    except subprocess.TimeoutExpired:
        process.kill()


def as_flags(name: str, value: object) -> list[str]:
    flag = "--" + name.replace("_", "-")
    if value is None or value is False:
        return []
    if value is True:
        return [flag]
    repeated = value if isinstance(value, (list, tuple, set)) else [value]
    return [f"{flag}={as_word(each)}" for each in repeated]


def as_word(value: object) -> str:
    if isinstance(value, Mapping):
        return json.dumps(dict(value), default=float)
    return os.fsdecode(value) if isinstance(value, os.PathLike) else str(value)


def failure(done: subprocess.CompletedProcess[str]) -> VeridicError:
    said = done.stderr.strip().removeprefix("error: ")
    if done.returncode == BAD_INPUT:
        return input_error(said, None)
    return VeridicError(said or f"the veridic command ended with code {done.returncode}")


def input_error(message: str, location: Record | None) -> InputError:
    # The command's usage lines are of no use to a caller in Python.
    error = InputError(re.split(r"\n+(?:Usage:|For more information)", message)[0], location)
    flags = dict.fromkeys(re.findall(r"(?<![\w-])--([a-z][a-z-]*)", error.message))
    if flags:
        keywords = ", ".join(f"--{flag} is {flag.replace('-', '_')}=" for flag in flags)
        error.add_note(f"In Python, {keywords}")
    return error
