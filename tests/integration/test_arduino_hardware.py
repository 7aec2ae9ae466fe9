"""The wiring diagram and the manual agree with the firmware."""

import re
from xml.etree import ElementTree

from bbd_controller.drivers.arduino import TIMEOUT_S, Arduino
from tests.support.avr import SKETCH

SVG = "{http://www.w3.org/2000/svg}"


def firmware_pins():
    pins = re.findall(r"PIN_(\w+) = (A?\d+);", (SKETCH / "pins.h").read_text())
    assert len({pin for _, pin in pins}) == 17
    return {name: pin if pin[0] == "A" else f"D{pin}" for name, pin in pins}


def test_diagram_shows_the_firmwares_pins():
    wires = ElementTree.parse(SKETCH.parent / "wiring.svg").iter(f"{SVG}g")
    assert {wire.get("id"): wire.findtext(f"{SVG}text") for wire in wires} == firmware_pins()


def test_pin_table_lists_the_firmwares_pins():
    manual = (SKETCH.parent / "README.md").read_text(encoding="utf-8")
    rows = re.findall(r"^\| ([AD]\d+) \| `(\w+)`", manual, re.MULTILINE)
    assert {name: pin for pin, name in rows} == firmware_pins()


def test_both_ends_agree_on_what_a_pty_cannot_show():
    header = (SKETCH / "protocol.h").read_text()
    assert f"BAUD = {Arduino.baud};" in header
    assert f"COMMAND_TIMEOUT_MS = {round(1000 * TIMEOUT_S)};" in header
