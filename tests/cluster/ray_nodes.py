"""A Ray cluster of nodes on this machine, which talks to loopback alone."""

import os
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path
from unittest.mock import patch

import psutil

ENVIRONMENT = {
    "RAY_USAGE_STATS_ENABLED": "0",
    # Ray would still report that statistics are off.
    "RAY_USAGE_STATS_REPORT_URL": "",
    # Despite its name, this keeps Ray on 127.0.0.1 on every system.
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
}


class RayNodes:
    def __init__(self, cluster, folder, node_environment):
        self._cluster, self._folder, self._node_environment = cluster, folder, node_environment
        self.address = None

    def add(self, cpus=1):
        """The first is the head."""
        with patch.dict(os.environ, self._node_environment | {"HOME": self._folder, "TMPDIR": self._folder}):
            node = self._cluster.add_node(num_cpus=cpus, include_dashboard=False, node_ip_address="127.0.0.1")
        self.address = self._cluster.address
        return node

    def addresses(self):
        """Every address on which the nodes' processes listen, or to which they are connected."""
        found = set()
        for process in (process for node in self._cluster.list_all_nodes() for process in _processes_of(node)):
            with suppress(psutil.NoSuchProcess):
                found |= {end.ip for link in process.net_connections() for end in (link.laddr, link.raddr) if end}
        return found

    def kill(self, node):
        """As a power cut would: no process of the node gets to clean up. Returns their titles."""
        processes = _processes_of(node)
        titles = []
        for process in processes:
            with suppress(psutil.NoSuchProcess):
                process.suspend()
                titles.append(" ".join(process.cmdline()))
        _kill(processes)
        self._cluster.remove_node(node, allow_graceful=False)
        return titles


@contextmanager
def ray_nodes(**node_environment):
    """`node_environment` is set on the nodes alone."""
    # Not pytest's folder, whose path is too long for a socket.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        # Even with usage statistics off, Ray asks the clouds' metadata addresses where it is, unless it finds this.
        Path(folder, "ray_bootstrap_config.yaml").write_text("provider: {type: local}\n")
        own = {name: value for name, value in os.environ.items() if not name.startswith("RAY_")}
        own |= ENVIRONMENT | {"RAY_TMPDIR": folder, "RAY_AUTH_MODE": "token", "RAY_AUTH_TOKEN": os.urandom(16).hex()}
        with patch.dict(os.environ, own, clear=True):
            from ray._private import ray_constants
            from ray.cluster_utils import Cluster

            assert not ray_constants.ENABLE_RAY_CLUSTER, "Ray was imported before its environment was set."
            cluster = Cluster()
            try:
                yield RayNodes(cluster, folder, node_environment)
            finally:
                _kill([process for node in cluster.list_all_nodes() for process in _processes_of(node)])
                cluster.shutdown()


def _processes_of(node):
    started = [psutil.Process(process.pid) for _, process in node.live_processes()]
    return [member for process in started for member in (process, *process.children(recursive=True))]


def _kill(processes):
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.kill()
