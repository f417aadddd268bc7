"""Figures in words."""

from collections.abc import Sequence

from ghirbal.evaluation.differences import Difference
from ghirbal.evaluation.rates import Interval, Rate

UNDEFINED = "–"


def percent(share: float | None, digits: int = 1) -> str:
    """Only all is 100%, and only none is 0%."""
    if share is None:
        return UNDEFINED
    step = 10.0**-digits
    if 0 < 100 * share < step:
        return f"<{step:.{digits}f}%"
    if 100 - step < 100 * share < 100:
        return f">{100 - step:.{digits}f}%"
    return f"{share:.{digits}%}"


def listed(names: Sequence[str], last: str = "and") -> str:
    return f" {last} ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def decimal(value: float | None, digits: int = 3) -> str:
    return UNDEFINED if value is None else f"{value:,.{digits}f}"


def with_interval(share: float | None, interval: Interval | None) -> str:
    if share is None or interval is None:
        return percent(share)
    return f"{percent(share)} ({100 * interval[0]:.1f}–{100 * interval[1]:.1f})"


def points(change: Difference) -> str:
    low, high = change.interval
    return f"{100 * change.value:+.1f} ({100 * low:+.1f} to {100 * high:+.1f})"


def with_count(rate: Rate) -> str:
    return f"{percent(rate.share)} ({rate.count:,} of {rate.total:,})" if rate.total else UNDEFINED
