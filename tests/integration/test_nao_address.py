"""Reaching a NAO: its address and its password, right and wrong."""

import json
import shutil
import socket
import sys
import time
from contextlib import closing

import pytest

from bbd_controller.core.errors import UserError
from bbd_controller.core.nao_address import PASSWORD_VARIABLE, read_address
from bbd_controller.core.profile import load_profile
from bbd_controller.drivers.nao.link import Link
from tests.support.nao import fake_nao
from tests.support.processes import bbd
from tests.support.tcp_proxy import TcpProxy, tls_context

SECRET = "hunter2secret"


@pytest.mark.parametrize(
    ("text", "url"),
    [
        ("nao.local", "tcp://nao.local:9559"),
        (" 10.0.0.7:9600 ", "tcp://10.0.0.7:9600"),
        ("TCP://nao:9559/", "tcp://nao:9559"),
        ("tcps://nao", "tcps://nao:9503"),
    ],
)
def test_address_is_read_in_each_form(text, url):
    assert read_address(text).url == url


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (f"nao:{SECRET}@robot", PASSWORD_VARIABLE),
        (f"tcps://nao:{SECRET}@robot:9503", PASSWORD_VARIABLE),
        (f"robot:{SECRET}", "HOST:PORT"),
        (f"robot?password={SECRET}", "HOST:PORT"),
        ("http://robot", "tcp://"),
        ("robot:99999", "65535"),
        ("/dev/ttyUSB0", "HOST:PORT"),
    ],
)
def test_wrong_address_is_refused_and_not_repeated(text, words):
    with pytest.raises(UserError, match=words) as refusal:
        load_profile("nao", [f"base.address={text}"])
    assert SECRET not in str(refusal.value)


@pytest.mark.parametrize("command", [("run", "bimanual"), ("doctor",)])
def test_commands_do_not_repeat_a_password_typed_into_the_address(command):
    finished = bbd(*command, "--robot", "nao", "--address", f"nao:{SECRET}@127.0.0.1")
    assert finished.returncode == 2
    assert PASSWORD_VARIABLE in finished.stderr
    assert SECRET not in finished.stdout + finished.stderr


def test_missing_qi_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "qi", None)
    with pytest.raises(UserError, match="pip install qi"):
        Link("127.0.0.1:1")


@pytest.mark.realtime
class TestOnTheWire:
    @pytest.fixture(scope="class")
    @staticmethod
    def robot():
        pytest.importorskip("qi", reason="qi has no wheel for this Python or CPU")
        with fake_nao(has_watchdog=False) as served:
            yield served

    @pytest.fixture(scope="class")
    @staticmethod
    def locked(robot, tmp_path_factory):
        if not shutil.which("openssl"):
            pytest.skip("openssl is not installed")
        with closing(
            TcpProxy(robot.url, tls_context(tmp_path_factory.mktemp("tls")), SECRET)
        ) as proxy:
            yield proxy

    @staticmethod
    def advice(address):
        began_s = time.monotonic()
        with pytest.raises(UserError) as refusal:
            Link(address)
        assert time.monotonic() - began_s < 5
        return str(refusal.value)

    def test_closed_port_and_silent_one_each_have_their_advice(self, robot):
        with socket.socket() as port:
            port.bind(("127.0.0.1", 0))
            address = f"127.0.0.1:{port.getsockname()[1]}"
            assert "nothing listens" in self.advice(address)
            port.listen()
            assert "no NAO answers" in self.advice(address)

    def test_wrong_scheme_either_way_is_reported(self, robot, locked):
        assert "check the scheme" in self.advice(robot.url.replace("tcp", "tcps"))
        assert "check the scheme" in self.advice(locked.url.replace("tcps", "tcp"))

    def test_password_is_asked_for_refused_and_accepted(self, locked, monkeypatch):
        monkeypatch.delenv(PASSWORD_VARIABLE, raising=False)
        assert "asks for a password" in self.advice(locked.url)
        monkeypatch.setenv(PASSWORD_VARIABLE, "mistaken")
        assert "refused the password" in (advice := self.advice(locked.url))
        assert "mistaken" not in advice
        monkeypatch.setenv(PASSWORD_VARIABLE, SECRET)
        with closing(Link(locked.url)) as link:
            assert link.call("ALMotion.robotIsWakeUp") is False

    def test_password_neither_switches_tls_on_nor_travels_without_it(self, robot, monkeypatch):
        monkeypatch.setenv(PASSWORD_VARIABLE, SECRET)
        with closing(TcpProxy(robot.url)) as proxy:
            Link(proxy.url).close()
        assert proxy.logins
        assert not any(SECRET.encode() in login for login in proxy.logins)

    def test_doctor_gives_the_advice_and_nothing_else(self, locked, monkeypatch):
        monkeypatch.setenv(PASSWORD_VARIABLE, "mistaken")
        finished = bbd("doctor", "--robot", "nao", "--address", locked.url, "--json")
        (problem,) = json.loads(finished.stdout)["problems"]
        assert "refused the password" in problem
        assert "mistaken" not in finished.stdout + finished.stderr
