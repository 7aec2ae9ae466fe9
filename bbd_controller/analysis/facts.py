"""The report's tables of facts: a run's outcome, its recording and its settings."""

from collections import defaultdict
from collections.abc import Mapping
from datetime import datetime, timezone

from bbd_controller.analysis.brain_series import LATE_PERIODS
from bbd_controller.analysis.figures import Fact, Subject
from bbd_controller.core import interventions
from bbd_controller.core.joint_settings import DESCRIPTION
from bbd_controller.core.signals import NS_PER_S
from bbd_controller.sim.settings import TRACED

_SHOWN_ELSEWHERE = {"experiment", "robot", "seed", "summary", "version", "ticks", "overruns"}
_SHOWN_ELSEWHERE |= {interventions.OUTCOME_KEY, "moves"}
_COMMON = {
    "halted": Fact("The brain halted"),
    "completed": Fact("Ran to its end"),
    "time_s": Fact("Duration (s)"),
    "arrival_s": Fact("Time of arrival (s)"),
    "path_m": Fact("Length of the path (m)"),
    "success_rate": Fact("Success rate", "1 if the whole task succeeded, and 0 if none of it did."),
    "touched": Fact("Touched an obstacle"),
    "touched_wall": Fact("Touched a wall"),
}
_UNITS = {"m": "m", "s": "s", "hz": "Hz", "rad": "rad", "mps": "m/s"}
_EPOCH_NS = 10**18  # In 2001. An earlier time is simulated time.


def formatted(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return f"{value:,.0f}" if abs(value) >= 1e4 else f"{value:.4g}"
    if isinstance(value, list):
        return ", ".join(map(formatted, value)) or "none"
    return "none" if value is None else f"{value:,}" if isinstance(value, int) else str(value)


def _label(key: str) -> str:
    name, _, unit = key.rpartition("_")
    words, suffix = (name, f" ({_UNITS[unit]})") if name and unit in _UNITS else (key, "")
    return words.replace("_", " ").capitalize() + suffix


def outcome(subject: Subject, own: Mapping[str, Fact]) -> list[Fact]:
    """`own` has the experiment's wording of some keys of the outcome."""
    if not subject.summary.run:
        return []
    manifest, worded = subject.summary.run.manifest, {**_COMMON, **own}
    facts = [
        Fact("Experiment", value=manifest.experiment),
        Fact("Robot", value=manifest.robot),
        Fact("Brain", value=manifest.config.get("brain")),
        Fact("Seed", value=str(manifest.seed)),
        Fact("Interventions", value=len(subject.interventions) or None),
    ]
    for key, value in subject.summary.outcome.items():
        is_table = isinstance(value, list) and any(isinstance(row, dict | list) for row in value)
        if key not in _SHOWN_ELSEWHERE and not is_table:  # The experiment draws those.
            fact = worded.get(key, Fact(_label(key)))
            facts.append(fact._replace(value=value) if fact.value is None else fact)
    return facts


def recording(subject: Subject) -> dict[str, object]:
    summary = subject.summary
    first_s, last_s = summary.span_s
    facts: dict[str, object] = {}
    if summary.start_ns and _EPOCH_NS < summary.start_ns < 2**63:
        start = datetime.fromtimestamp(summary.start_ns / NS_PER_S, timezone.utc)
        facts["Recorded"] = f"{start:%Y-%m-%d %H:%M:%S} UTC"
    facts["Length of the bag (s)"] = float(last_s - first_s)
    facts["Messages"] = sum(summary.counts.values())
    if summary.brain:
        verdict, timing = summary.brain.replayer.verdict, summary.brain.timing
        facts |= {"Ticks": verdict.ticks, "Ticks missing": verdict.missing_ticks}
        facts["Replays bit for bit"] = verdict.identical
        if timing.count and not subject.is_simulated:
            facts["Mean tick interval (ms)"] = 1000 * timing.total_s / timing.count
            facts["Longest tick interval (ms)"] = 1000 * timing.longest_s
            facts[f"Intervals over {LATE_PERIODS:g} periods"] = timing.late
            facts["Periods without a tick"] = summary.outcome.get("overruns", "unknown")
    return facts


def settings(subject: Subject) -> dict[str, object]:
    manifest = subject.summary.run.manifest if subject.summary.run else None
    values = {**manifest.config, **manifest.versions} if manifest else {}
    changes = defaultdict(list)
    for change in subject.tunings:
        changes[change.name].append(change)
    return {
        **{key: str(value) for key, value in values.items() if key not in (TRACED, DESCRIPTION)},
        **{
            key: f"{interventions.shown(each[0].before)}, then set {interventions.details(each)}"
            for key, each in changes.items()
        },
    }


def side_by_side(columns: list[dict[str, object]]) -> list[tuple[str, list[str], bool]]:
    """Return each row's label, its text for each bag, and whether those differ."""
    keys = dict.fromkeys(key for column in columns for key in column)
    rows = {key: [formatted(column.get(key, "")) for column in columns] for key in keys}
    return [(key, texts, len(set(texts)) > 1) for key, texts in rows.items()]
