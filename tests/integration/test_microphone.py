"""Sound files, real PortAudio on a card without hardware, and `bbd beacon`."""

import json
import os
import signal
import time
from pathlib import Path

import numpy as np
import psutil
import pytest
import soundfile
from scipy.signal import resample_poly

from bbd_controller.core.beacon_signal import Sound, waveform
from bbd_controller.core.errors import UserError
from bbd_controller.drivers.microphone import open_microphone
from tests.support.processes import bbd, is_gone, wait_until
from tests.support.sound_card import MICROPHONE, SPEAKER, needs_sound_card, sound_card
from tests.support.sounds import listener_for

RAMP = np.linspace(-0.5, 0.5, 44_100, dtype=np.float32)


@pytest.mark.parametrize(
    ("name", "subtype", "channels"),
    [
        *(("a.wav", subtype, 1) for subtype in ("PCM_U8", "PCM_16", "PCM_32", "DOUBLE")),
        ("grabación 1.WAV", "PCM_24", 2),
        ("no suffix", "FLOAT", 6),
    ],
)
def test_a_file_comes_in_real_time_and_then_ends(name, subtype, channels):
    soundfile.write(name, np.tile(RAMP[:, None], channels), 44_100, subtype, format="WAV")
    with open_microphone(name, iter(np.arange(50, 52, 0.01)).__next__) as source:
        blocks = [source.read() for _ in range(100)]
        assert (source.rate_hz, source.problem) == (44_100, "")
        blocks += [source.read() for _ in range(5)]
        assert source.problem == f"{name} has ended"
    assert [len(samples) for samples, _ in blocks] == [0] + [441] * 100 + [0] * 4
    assert all(samples.dtype == np.float32 and not lost for samples, lost in blocks)
    assert np.allclose(np.concatenate([samples for samples, _ in blocks]), RAMP, atol=0.01)


def test_a_files_backlog_is_dropped():
    soundfile.write("a.wav", RAMP, 44_100, "FLOAT")
    with open_microphone("a.wav", iter([0, 0.5, 0.51, 9, 9.01]).__next__) as source:
        _, (backlog, lost), (fresh, _), _, _ = (source.read() for _ in range(5))
        assert "has ended" in source.problem
    assert (len(backlog), lost) == (0, True)
    assert np.array_equal(fresh, RAMP[22_050:22_491])


def test_a_file_without_sound_is_refused():
    Path("text.wav").write_text("not a sound, though its name says so")
    Path("empty.wav").touch()
    soundfile.write("header.wav", RAMP[:0], 44_100)
    causes = {"text": "not a sound file", "empty": "empty", "header": "empty", "gone": "no sound"}
    for name, cause in causes.items():
        with pytest.raises(UserError, match=cause), open_microphone(f"{name}.wav"):
            pass


@pytest.mark.parametrize(
    ("error", "remedy"),
    [("ImportError", "`audio` extra"), ("OSError", "apt install libportaudio2")],
)
def test_a_missing_library_is_named(error, remedy, tmp_path, monkeypatch):
    Path("sounddevice.py").write_text(f"raise {error}")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    with pytest.raises(UserError, match=remedy), open_microphone(""):
        pass


@pytest.mark.parametrize("kind", ["chirp", "tone"])
def test_a_written_beacon_loops_and_is_heard_at_another_rate(kind):
    done = bbd("beacon", "b.wav", "--signal", kind, "--duration", 4.011, "--json")
    samples, rate_hz = soundfile.read(json.loads(done.stdout)["file"], dtype="float32")
    loop = waveform(Sound(signal=kind), rate_hz)
    assert 4.011 <= json.loads(done.stdout)["duration_s"] == len(samples) / rate_hz < 4.06
    assert np.allclose(samples.reshape(-1, len(loop)), loop, atol=1e-4)
    listener = listener_for(kind, 44_100)
    assert np.ptp(listener.hear(resample_poly(samples, 147, 160), True)) < 0.001
    assert listener.drift_ppm == pytest.approx(0, abs=0.5)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["mine.wav"], "exists already"),
        (["b.mp3"], "should end in .wav"),
        (["nowhere/b.wav"], "no folder"),
        (["--duration", "nan"], "--duration should be"),
        (["--signal", "beep"], "'chirp' or 'tone'"),
        (["--set", "hearing.tone=1"], "hearing.tone_hz"),
        (["--speaker", "usb"], "needs --play"),
    ],
)
def test_a_mistake_is_named_and_writes_nothing(arguments, cause):
    Path("mine.wav").write_text("mine")
    done = bbd("beacon", *arguments)
    assert done.returncode == 2
    assert cause in done.stderr
    assert {path.name: path.read_text() for path in Path().iterdir()} == {"mine.wav": "mine"}


def track(source, listener):
    def is_heard():
        samples, lost = source.read()
        if lost:
            listener.mark_gap()
        return listener.hear(samples, True)

    wait_until(is_heard, "there is a range")


def wait_for_problem(source):
    wait_until(lambda: not len(source.read()[0]) and source.problem, "a problem is told")


@needs_sound_card
@pytest.mark.realtime
def test_a_played_beacon_is_tracked_and_again_after_the_cable_is_put_back():
    with sound_card(44_100) as card, open_microphone(MICROPHONE[:-3]) as source:
        listener = listener_for("chirp", source.rate_hz)
        with card.beacon("--speaker", SPEAKER) as playing:
            track(source, listener)
            assert listener.drift_ppm == pytest.approx(0, abs=3)
            playing.process.send_signal(signal.SIGINT)
            assert playing.process.wait(30) == 0
        card.unplug()
        wait_for_problem(source)
        wait_until(lambda: source.read() and "there is no" in source.problem, "it is looked for")
        card.plug()
        with card.beacon():
            track(source, listener)
        assert source.problem == ""
        (recorder,) = (p for p in psutil.Process().children() if "capture" in str(p.cmdline()))
    assert is_gone(recorder)


@needs_sound_card
@pytest.mark.parametrize("frozen", ["reader", "recorder", "server"])
@pytest.mark.realtime
def test_a_backlog_never_comes_out_as_fresh_sound(frozen):
    with sound_card() as card, open_microphone("") as source:
        wait_until(lambda: len(source.read()[0]), "sound comes")
        (recorder,) = (p for p in psutil.Process().children() if "capture" in str(p.cmdline()))
        if frozen == "reader":
            time.sleep(1)
        elif frozen == "recorder":
            recorder.suspend()
            time.sleep(1)
            wait_for_problem(source)
            recorder.resume()
        else:
            with card.stalled():
                time.sleep(1)
                wait_for_problem(source)
        thawed_s, blocks = time.monotonic(), []
        while sum(len(samples) for samples, _ in blocks) < source.rate_hz:
            blocks.append(wait_until(lambda: len((b := source.read())[0]) and b, "sound comes"))
        assert blocks[0][1]
        assert time.monotonic() - thawed_s > 0.8  # A second of sound took about a second.


@needs_sound_card
def test_an_unknown_device_lists_those_that_there_are():
    with sound_card():
        for name in ("webcam", "99"):
            with pytest.raises(UserError, match=f"inputs are.*{MICROPHONE}"), open_microphone(name):
                pass
        done = bbd("beacon", "--play", "--speaker", "webcam")
    assert done.returncode == 2
    assert SPEAKER in done.stderr
