"""A run's progress, its trajectory as a table, and its picture."""

from bbd_controller.core.signals import Outcome
from bbd_controller.runtime.observer import PoseObserver, picture_title


class ToadObserver(PoseObserver):
    def progress(self) -> tuple[float, str]:
        time_s, speed_mps = (self._table.latest.get(key, 0.0) for key in ("time_s", "command_mps"))
        doing = "going" if speed_mps else "looking"
        return min(time_s / self._config.duration_s, 1.0), f"{time_s:5.1f} s, {doing}"

    def finish(self, outcome: Outcome) -> Outcome:
        from bbd_controller.experiments.intermittency import report  # matplotlib loads slowly.

        summary = f"Ran for {outcome['time_s']:.1f} s."
        if "catches" in outcome:  # On a real robot nobody knows.
            summary += (
                f" Caught {outcome['catches']} prey, and was going for "
                f"{outcome['deploying_share']:.0%} of the time."
            )
        title = picture_title(summary, outcome)
        report.draw_run(self._picture, self._table.close(), outcome, title)
        return {**outcome, "summary": summary, "picture": str(self._picture)}
