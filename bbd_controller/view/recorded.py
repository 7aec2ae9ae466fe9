"""Reads a bag into frames in one pass, and keeps them in a temporary file for random access."""

import bisect
import math
import pickle
import tempfile
from array import array
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
import zstandard

from bbd_controller.analysis.brain_series import configured_tuning
from bbd_controller.brains import family_type
from bbd_controller.core.brain import Probed
from bbd_controller.core.config import validate
from bbd_controller.core.errors import UserError
from bbd_controller.core.interventions import InterventionLog, TuningChange, tunings_among
from bbd_controller.core.joint_settings import NO_JOINTS
from bbd_controller.core.robot import RobotSettings
from bbd_controller.core.scene import SCENE_JSON, SCENE_TOPIC
from bbd_controller.core.signals import IMAGE_TOPIC, JOINTS_TOPIC, NS_PER_S
from bbd_controller.core.urdf import essentials
from bbd_controller.experiments import EXPERIMENTS
from bbd_controller.messages import cdr, conversions, images
from bbd_controller.messages.sensors import default_type, keep_latest
from bbd_controller.recording import manifest
from bbd_controller.recording.bag import Bag
from bbd_controller.recording.manifest import Run
from bbd_controller.recording.replay import NO_OUTCOME, Replayer, read_outcome
from bbd_controller.view.frames import SHOWN_TOPICS, Frame, History, Stage, plots_of, probed_names
from bbd_controller.view.mesh_files import mesh_warnings
from bbd_controller.view.shapes import place_of
from bbd_controller.view.status import ending_of
from bbd_controller.view.tuning import tuning_controls
from bbd_controller.view.urdf_model import UrdfModel

_SHORTEST_S = 0.039  # Between two frames.
_BYTES_PER_S = 250_000  # Limits the temporary file's growth: a large brain gets fewer frames.
_DESCRIPTION = "robot_description"
_READERS = {
    **{t: (t, default_type(t).type_name, default_type(t).read) for t in SHOWN_TOPICS},
    manifest.PICTURES: (IMAGE_TOPIC, cdr.COMPRESSED, images.read_compressed),
}


class Recorded:
    """Each frame holds the latest messages at its time, and the brain's state from replay."""

    def __init__(
        self,
        bag: Bag,
        run: Run,
        replayer: Replayer,
        on_progress: Callable[[str], None] = lambda _: None,
        until_s: float = math.inf,
    ) -> None:
        self._bag, self._replayer, plots = bag, replayer, plots_of(replayer.brain)
        self._names, self.history = probed_names(plots), History(plots)
        self.times_s, self._ends = array("d"), array("q", [0])
        self._file = tempfile.TemporaryFile()  # noqa: SIM115
        self.close = self._file.close
        self._frame, self._urdf, self._has_probes = Frame(), "", False
        self._readings: dict[str, Any] = {}
        self._undecoded: dict[str, bytes] = {}
        self._outcome: dict[str, Any] = {}
        self._log, self._configured = InterventionLog(), configured_tuning(run)
        prefix, now_s, due_s = run.manifest.topic(""), 0.0, 0.0
        for topic, time_ns, data in bag.messages():
            time_s = (time_ns - run.start_ns) / NS_PER_S
            if time_s > now_s >= due_s and (self._undecoded or self._readings):
                due_s = now_s + max(_SHORTEST_S, self._store_frame(now_s) / _BYTES_PER_S)
                on_progress(f"{bag.path}: {now_s:,.0f} s read")
                if now_s > until_s:
                    break
            now_s = max(now_s, time_s)
            self._read_message(topic.name.removeprefix(prefix), time_s, data)
        else:
            self._frame = replace(self._frame, ending=ending_of(self._outcome))
            self._store_frame(now_s)
            replayer.finish(self._outcome)
            if not self._outcome:
                bag.add_problem(NO_OUTCOME)
        name, tuning = run.manifest.experiment, family_type(run.brain.header.family).tuning_for
        self.stage = replace(
            self._checked(
                Stage(f"{name} on {run.manifest.robot}", "", run.manifest.scenery, plots), run
            ),
            tuning_controls=tuning_controls(tuning(run.brain), self._configured, replayer.brain),
            description=run.manifest.description or EXPERIMENTS.get(name, ""),
            is_recorded=True,
        )

    def _checked(self, stage: Stage, run: Run) -> Stage:
        """Add the robot. A bag's own description comes before that of its settings."""
        with suppress(UserError):
            robot = validate(run.manifest.config, RobotSettings)
            stage = Stage.of(robot, stage.title, stage.scenery, stage.plots)
        try:
            urdf = essentials((self._urdf or stage.urdf).encode(), _DESCRIPTION)
            for warning in mesh_warnings(UrdfModel(urdf, stage.urdf_folder).problems):
                self._bag.add_problem(warning)
        except (UserError, ValueError):
            self._bag.add_problem("the robot's description is damaged, so the robot is not drawn")
            urdf = NO_JOINTS
        return replace(stage, urdf=urdf)

    def _read_message(self, name: str, time_s: float, data: bytes) -> None:
        frame = self._frame
        if name in _READERS:
            self._undecoded[name] = data
            if name == JOINTS_TOPIC:  # Decode now: the next message may have other joints.
                self._decode(name)
        elif name == manifest.TICKS and (tick := self._replayer.decode(data)):
            self._has_probes = self._replayer.check(tick)  # Shown only if they replay exactly.
            if tick.tuning is not None:
                self._frame = replace(frame, tuning=tick.tuning)
                self._log.on_tuning(time_s, self._configured, tick.tuning)
        elif name == SCENE_TOPIC:
            scene = SCENE_JSON.read(cdr.read_text(data))
            self._frame = replace(frame, scene=scene or frame.scene)
        elif name == manifest.GATE_STATE:
            self._frame = replace(frame, gate=conversions.GATE_STATE.read(cdr.read_text(data)))
        elif name == manifest.DIAGNOSTICS and b"progress" in data:
            for status in getattr(cdr.decode(data, cdr.DIAGNOSTICS), "status", ()):
                self._frame = replace(
                    frame, progress=conversions.read_progress(status) or frame.progress
                )
        elif name == _DESCRIPTION:
            self._urdf = cdr.read_text(data)
        elif name == manifest.OUTCOME:
            self._outcome = read_outcome(data)

    def _decode(self, name: str) -> None:
        topic, type_name, read = _READERS[name]
        try:
            message = cdr.parse(self._undecoded.pop(name), type_name)
            keep_latest(self._readings, topic, read(message))
        except UserError as error:
            self._bag.skip(name, str(error))

    def _store_frame(self, time_s: float) -> int:
        """Store the frame at `time_s`, and return its size in bytes."""
        for name in list(self._undecoded):
            self._decode(name)
        brain, probes = self._replayer.brain, {}
        if self._has_probes and isinstance(brain, Probed):
            values = brain.probes()
            probes = {name: np.asarray(values[name], np.float32) for name in self._names}
        is_lost = self._replayer.verdict.ticks and not self._has_probes
        notice = "The brain's state is unknown here: it does not replay." if is_lost else ""
        frame = replace(
            self._frame, time_s=time_s, readings=self._readings, probes=probes, notice=notice
        )
        self.history.add(time_s, place_of(frame), probes)
        size = self._file.write(zstandard.compress(pickle.dumps(frame), 1))
        self.times_s.append(time_s)
        self._ends.append(self._ends[-1] + size)
        return size

    def tuning_changes(self, until_s: float) -> list[TuningChange]:
        return [change for change in tunings_among(self._log.entries) if change.time_s <= until_s]

    def at(self, time_s: float) -> Frame:
        """Return the latest frame at or before `time_s`."""
        return self.frame(self.index_at(time_s))

    def index_at(self, time_s: float) -> int:
        return max(bisect.bisect_right(self.times_s, time_s + 1e-6) - 1, 0)

    def frame(self, index: int) -> Frame:
        self._file.seek(self._ends[index])
        packed = self._file.read(self._ends[index + 1] - self._ends[index])
        frame: Frame = pickle.loads(zstandard.decompress(packed))  # Safe: `_store_frame` wrote it.
        return frame
