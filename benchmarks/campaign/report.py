"""Formats a campaign's results."""

from collections import Counter, defaultdict
from statistics import median
from typing import Any

Result = dict[str, Any]  # A line of results.jsonl: a fault's, or with the key `bag` a stack's.


def miss(result: Result) -> str:
    """Return what went wrong. A stall of the host is named, and excuses nothing."""
    if result["failure"] or "bag" in result:
        return result["failure"]
    late_s = (result["stop_s"] or 0) - result["deadline_s"]
    if late_s <= 0:
        return ""
    stalled = f", while the host stalled for {result['host_stall_s'] * 1000:.0f} ms"
    return f"{late_s * 1000:.0f} ms late{stalled * (result['host_stall_s'] >= late_s)}"


def line(result: Result) -> str:
    verdict = f": MISSED: {missed}" if (missed := miss(result)) else ""
    if "bag" in result:
        return f"     the bag of {result['bag']}{verdict or ' replays'}"
    stop = "" if result["stop_s"] is None else f", {result['stop_s'] * 1000:.0f} ms"
    return f"{result['number']:4} {result['setup']}: {result['fault']}{stop}{verdict}"


def summary(results: list[Result]) -> str:
    faults, bags = ([r for r in results if ("bag" in r) == is_bag] for is_bag in (False, True))
    groups: dict[str, dict[tuple[str, float], list[Result]]] = defaultdict(
        lambda: defaultdict(list)
    )
    for result in faults:
        groups[result["expected"]][result["kind"], result["deadline_s"]].append(result)
    lines = []
    for expected, rows in sorted(groups.items()):
        lines.append(f"Expected: {expected}")
        for (kind, deadline_s), each in sorted(rows.items()):
            text = f"  {kind:12}{len(each):4} faults, {sum(map(bool, map(miss, each)))} missed"
            if times_ms := [r["stop_s"] * 1000 for r in each if r["stop_s"] is not None]:
                text += f"; median {median(times_ms):.0f} ms, worst {max(times_ms):.0f} ms"
                text += f" of {deadline_s * 1000:.0f}"
            lines.append(text)
    for key in ("robot", "family"):
        counts = sorted(Counter(result[key] for result in faults).items())
        lines.append(f"By {key}: {', '.join(f'{name} {count}' for name, count in counts)}")
    for result in faults:
        for reason, stall_s in result["unprovoked"]:
            stalled = f"the host stalled for {stall_s * 1000:.0f} ms"
            lines.append(f"Stopped unprovoked before {result['number']}: {reason}; {stalled}")
    misses = [result for result in results if miss(result)]
    return "\n".join(
        [
            *lines,
            f"{len(faults)} faults, {sum(r['was_moving'] for r in faults)} on a moving robot; "
            f"{sum(len(bag['bag']) for bag in bags)} of them in "
            f"{len(bags)} bags of {sum(bag.get('ticks', 0) for bag in bags):,} ticks; "
            f"{len(misses)} missed",
            *map(line, misses),
        ]
    )
