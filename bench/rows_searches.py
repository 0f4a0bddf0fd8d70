"""The rows on searches, models and repair."""

import sys
from collections.abc import Iterator
from functools import partial

import discovery
import models
import repairing
import searches
from markets import Market
from measure import Command, medians, peak_megabytes
from rig import PEER, Bench, Figure


class Searches(Bench):
    def grid(self) -> Iterator[Figure]:
        flags = searches.grid_flags(
            Market(5000, True, daily=True).clean_csv(self.folder, self.seed)
        )
        ours: Command = [self.veridic, *flags, "--quick", "--python", sys.executable]
        theirs: Command = [PEER, *flags]
        times = medians([partial(searches.grid_seconds, it) for it in (ours, theirs)], self.repeats)
        title = f"A grid of {searches.COMBINATIONS} on 5,000 bars, `--quick`"
        yield Figure(title, times[0], "Monte-Neo", times[1], 1 / 5)
        peaks = peak_megabytes(ours), peak_megabytes(theirs)
        yield Figure(f"{title}, memory", peaks[0], "Monte-Neo", peaks[1], 1 / 4, "MB")

    def sweep(self) -> Iterator[Figure]:
        prices = Market(100_000, True).table(self.seed)
        title = f"{searches.PAIRS} moving-average pairs on 100,000 bars"
        rivals = {
            "`export_sma_sweep`": searches.Sweeps.monte_neo,
            "vectorbt": searches.Sweeps.vectorbt,
        }
        for rival, theirs in rivals.items():
            sweeps = searches.Sweeps(prices)
            timers = [searches.warm(it) for it in (sweeps.ours, partial(theirs, sweeps))]
            called, seconds = medians(timers, self.repeats)
            alone = sweeps.inner_seconds()
            yield Figure(f"{title}, the sweep alone", alone, f"{rival}, warm", seconds, 1 / 10)
            yield Figure(f"{title}, from Python", called, f"{rival}, warm", seconds, 1 / 10)

    def discover(self) -> Iterator[Figure]:
        prices = Market(discovery.BARS, True, daily=True).clean_csv(self.folder, self.seed)
        ours: Command = [self.veridic, "discover", "--ohlcv", prices, "--python", sys.executable]
        both: list[Command] = [ours, [PEER, "discover", "--ohlcv", prices]]
        times = medians([partial(discovery.seconds, it) for it in both], self.repeats)
        title = f"`discover` on {discovery.BARS:,} daily bars"
        yield Figure(title, times[0], "Monte-Neo", times[1], 1 / 15)
        peaks = [discovery.megabytes(it) for it in both]
        yield Figure(f"{title}, memory", peaks[0], "Monte-Neo", peaks[1], 1 / 4, "MB")

    def model(self) -> Iterator[Figure]:
        flags = models.flags(Market(5000, True, daily=True).clean_csv(self.folder, self.seed))
        both: list[Command] = [[self.veridic, *flags, "--quick", "--python", sys.executable]]
        both.append([PEER, *flags])
        ours, theirs = medians([partial(models.seconds, it) for it in both], self.repeats)
        yield Figure("A random forest on 5,000 bars, `--quick`", ours, "Monte-Neo", theirs, 1 / 2)

    def repair(self) -> Iterator[Figure]:
        prices = Market(repairing.BARS, True, daily=True).clean_csv(self.folder, self.seed)
        given: Command = ["repair", "--ohlcv", prices, "--strategy", repairing.STRATEGY]
        ours: Command = [self.veridic.absolute(), *given, "--quick", "--python", sys.executable]
        both: list[Command] = [ours, [PEER, *given]]
        times = medians([partial(repairing.seconds, it) for it in both], self.repeats)
        title = f"`repair --quick` on {repairing.BARS:,} daily bars"
        yield Figure(title, times[0], "Monte-Neo", times[1], 1 / 2)
