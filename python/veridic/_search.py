"""Searches over parameters."""

import contextlib
import json
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, TypeAlias, Unpack

from . import _resident
from ._command import InputError, json_of
from ._options import File, StrategyOptions, SweepOptions, for_reading, for_running, spelled_out
from ._records import Record
from ._report import Report
from ._tables import Table
from ._verify import Strategy, as_files

# Each parameter's values as a list, a range or an array; or a file of JSON.
Grid: TypeAlias = File | Mapping[str, Any]


class Sweep(Record):
    """A table of backtests. It is no verdict: nothing in it was tested for look-ahead or luck."""

    rows: list[Record]
    top: list[int]
    failures: list[Record]
    holdout: Record | None
    triage: Record

    @property
    def best(self) -> Record:
        """The row with the highest total return."""
        return self.rows[self.top[0]]

    def to_frame(self) -> Any:
        """A pandas frame of the figures, indexed by the parameters."""
        import pandas as pd

        params = pd.DataFrame([row.params for row in self.rows])
        figures = pd.DataFrame(self.rows).drop(columns="params").apply(pd.to_numeric)
        keys = [
            params[name].map(lambda it: str(it) if isinstance(it, (list, dict)) else it)
            for name in params
        ]
        return figures.set_index(keys)

    def __repr__(self) -> str:
        return f"<Sweep of {len(self.rows):,} {self.triage.decision}: {self.triage.reason}>"

    def _repr_pretty_(self, printer: Any, _cycle: bool) -> None:
        printer.text(repr(self))


@spelled_out
def verify_grid(
    ohlcv: Table,
    strategy: Strategy,
    grid: Grid,
    *,
    folds: int | None = None,
    events: Table | None = None,
    **options: Unpack[StrategyOptions],
) -> Report:
    """Tries every combination of `grid`, and verifies the best with all counted as trials.

    `strategy` gets a combination as keywords, or as a second argument named `params`. The winner
    is `report.grid.best_params`.
    """
    with as_files(ohlcv, strategy, events=events) as files, as_json(grid) as given:
        flags = for_running(for_reading(options)) | files | {"grid": given, "folds": folds}
        return Report(json_of("verify", flags))


@spelled_out
def sweep(
    ohlcv: Table,
    strategy: Strategy | None = None,
    grid: Grid | None = None,
    *,
    sma: Grid | None = None,
    signals: Table | None = None,
    **options: Unpack[SweepOptions],
) -> Sweep:
    """Backtests many variants at once, as `veridic sweep` does.

    Give a `strategy` with its `grid`; or `sma`, the `fast` and `slow` windows of moving-average
    crossovers; or `signals`, a table or an array with a column of positions for each variant.
    """
    if sum(variants is not None for variants in (strategy, sma, signals)) != 1:
        raise InputError("give one of strategy= (with grid=), sma= and signals=")
    with as_files(ohlcv, strategy, signals) as files, as_json(grid) as given:
        pairs = json_text(sma) if isinstance(sma, Mapping) else sma
        flags = for_running(for_reading(options)) | files | {"grid": given, "sma": pairs}
        # Code gets a new process, and so sees the packages as they are now.
        return Sweep((_resident.json_of if strategy is None else json_of)("sweep", flags))


@contextlib.contextmanager
def as_json(grid: Grid | None) -> Iterator[File | None]:
    """A file, since a long grid does not fit on a command line."""
    if not isinstance(grid, Mapping):
        yield grid
        return
    with tempfile.TemporaryDirectory(prefix="veridic-") as folder:
        file = Path(folder, "grid.json")
        file.write_text(json_text(grid), encoding="utf-8")
        yield file


def json_text(grid: Mapping[str, Any]) -> str:
    for name, values in grid.items():
        try:
            json.dumps({name: values}, default=plain, allow_nan=False)
        except (TypeError, ValueError) as error:
            raise InputError(f"the grid's {name!r} cannot be written as JSON: {error}") from None
    return json.dumps(dict(grid), default=plain)


def plain(value: Any) -> Any:
    """numpy's integers stay integers."""
    if isinstance(value, range):
        return list(value)
    if hasattr(value, "tolist"):
        return value.tolist()
    raise TypeError(f"it holds a {type(value).__name__}. Give lists of numbers, text or None")
