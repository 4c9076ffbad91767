"""A server on 127.0.0.1 that speaks OpenAI's and Anthropic's protocols to their real SDKs."""

from tests.loopback.calls import Answer, Call
from tests.loopback.faults import TRANSIENT_FAULTS, Fault
from tests.loopback.process import ServerProcess
from tests.loopback.server import LoopbackServer

__all__ = ["TRANSIENT_FAULTS", "Answer", "Call", "Fault", "LoopbackServer", "ServerProcess"]
