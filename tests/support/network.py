"""Two computers: network namespaces of our own, joined by a link that can stall or go down."""

import json
import os
import subprocess

from tests.support.processes import Background, wait_until

ROBOT, WORKSTATION = "192.0.2.1", "192.0.2.2"  # They exist only inside those namespaces.


class Computer:
    def __init__(self, pid, peer):
        self.pid, self._peer = pid, peer
        self._enter = "nsenter", f"--net=/proc/{pid}/ns/net"
        self.run("ip link set lo up")

    @classmethod
    def new(cls, exits, peer):
        """Its namespace is held open by a sleeping process."""
        holder = Background("unshare", "--net", "sh", "-c", "echo up; exec sleep 3600")
        exits.enter_context(holder).wait_for("up")
        return cls(holder.process.pid, peer)

    def run(self, command):
        return subprocess.check_output([*self._enter, *command.split()], text=True)

    def start(self, *command, env=os.environ):
        return Background(*self._enter, *command, env={**env, "ROS_STATIC_PEERS": self._peer})

    def set_rate(self, rate):
        """What does not get through waits in a queue, as on a Wi-Fi that has stalled.

        A longer queue would fill the sockets, and the test's `publish` would then hold its GIL.
        """
        self.run(f"tc qdisc replace dev link0 root tbf rate {rate} burst 1600 limit 40000")

    def backlog(self):
        return json.loads(self.run("tc -json -stats qdisc show dev link0"))[0]["qlen"]


def join(robot, workstation):
    robot.run(f"ip link add name link0 type veth peer name link0 netns {workstation.pid}")
    for computer, address in ((robot, ROBOT), (workstation, WORKSTATION)):
        computer.run(f"ip address add {address}/30 dev link0")
        computer.run("ip link set link0 up")
    # The carrier may take a second, and Fast DDS ignores for good an interface that has none.
    wait_until(
        lambda: all("state UP" in each.run("ip link show link0") for each in (robot, workstation)),
        "the link was up",
    )
