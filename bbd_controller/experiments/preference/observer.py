"""A run's progress, its trajectory as a table, and its picture."""

from bbd_controller.core.interventions import moves_in
from bbd_controller.core.signals import Outcome
from bbd_controller.runtime.observer import PoseObserver, picture_title


class PreferenceObserver(PoseObserver):
    def finish(self, outcome: Outcome) -> Outcome:
        from bbd_controller.experiments.preference import figures  # matplotlib loads slowly.

        shown = outcome.get("presentations", [])  # None on a real robot: nobody knows the truth.
        summary = f"Ran for {outcome['time_s']:.1f} s."
        if shown:
            choices = [each["chose"] for each in shown]
            summary += (
                f" Of {len(shown)} pairs of lights, ended at A in {choices.count('A')}, "
                f"at B in {choices.count('B')} and at neither in {choices.count(None)}."
            )
        title = picture_title(summary, outcome)
        figures.draw_run(self._picture, self._table.close(), shown, moves_in(outcome), title)
        return {**outcome, "summary": summary, "picture": str(self._picture)}
