"""Grades the 765 BiGGen Bench instances with rubricsmith, Inspect AI and prometheus-eval. The server is simulated.

The first run installs each peer into an environment of its own under `.tools/peers`.
"""

import json
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.data import SHARED
from benchmarks.simulation import verdict
from tests.loopback import LoopbackServer
from tests.loopback.calls import Call
from tests.simulated.commands import bare_environment

# One late, slow call can add half to a round, so fewer rounds would mostly measure luck.
ROUNDS = 5
INSTANCES = 765
TOOLS = Path(__file__).parents[1] / ".tools"
PEERS = {
    "inspect": ["inspect-ai==0.3.298", "openai==3.76.1"],
    "prometheus_eval": ["prometheus-eval==0.1.20", "litellm==1.114.2"],
}
OFFLINE = {"LITELLM_LOCAL_MODEL_COST_MAP": "True", "HF_HUB_OFFLINE": "1", "DO_NOT_TRACK": "1"}
FEEDBACK = "The response covers most of what the rubric asks for. " * 12


def respond(call: Call) -> str:
    return json.dumps({"feedback": FEEDBACK, "score": 4}) if call.schema else f"{FEEDBACK}[RESULT] 4"


def install(peer: str) -> Path:
    uv, folder = TOOLS / "bin" / "uv", TOOLS / "peers" / peer
    if not folder.exists():
        subprocess.run([uv, "venv", "--quiet", "--python", sys.executable, folder], check=True)
    subprocess.run([uv, "pip", "install", "--quiet", "--python", folder, *PEERS[peer]], check=True)
    return folder / "bin" / "python"


def lap(tool: str, python: Path, seed: int) -> tuple[float, float]:
    """Seconds, and milliseconds of CPU a call. With one seed, every tool meets the same latencies in the same order."""
    script, responses = Path(__file__).parent / "racers" / f"with_{tool}.py", SHARED / "biggen/sample_responses.json"
    with (
        LoopbackServer(respond, seed=seed, latency=0.2, latency_sigma=1) as server,
        tempfile.TemporaryDirectory() as folder,
    ):
        environment = bare_environment() | OFFLINE | {"HOME": folder}
        command = [python, script, server.url, responses, folder]
        ended = subprocess.run(command, env=environment, cwd=folder, capture_output=True, text=True, check=False)
        if ended.returncode:
            raise RuntimeError(f"{tool} failed: {ended.stderr}")
        figures = json.loads((Path(folder) / "figures.json").read_text())
    if figures["scores"] != [4] * INSTANCES or len(server.calls) != INSTANCES + 1 or server.peak_in_flight > 64:
        raise RuntimeError(f"{tool} made {len(server.calls)} calls, {server.peak_in_flight} at once: {figures}")
    return figures["seconds"], 1000 * figures["cpu"] / INSTANCES


def main(rounds: int = ROUNDS) -> int:
    pythons = {"rubricsmith": Path(sys.executable)} | {peer: install(peer) for peer in PEERS}
    laps = [{tool: lap(tool, python, seed) for tool, python in pythons.items()} for seed in range(rounds)]
    seconds, cpu = ({tool: statistics.mean(each[tool][part] for each in laps) for tool in pythons} for part in (0, 1))
    print("| Tool | Time | Each round | CPU a call |\n|---|---|---|---|")
    for tool in pythons:
        times = ", ".join(f"{each[tool][0]:.1f}" for each in laps)
        print(f"| {tool} | {seconds[tool]:.1f} s | {times} | {cpu[tool]:.1f} ms |")
    over_inspect, over_prometheus = (seconds[peer] / seconds["rubricsmith"] for peer in PEERS)
    cpu_share = cpu["rubricsmith"] / cpu["inspect"]
    verdicts = [
        verdict(f"{over_inspect:.2f} times sooner than Inspect AI", over_inspect > 1),
        verdict(f"{over_prometheus:.2f} times sooner than prometheus-eval, of at least 4", over_prometheus >= 4),
        verdict(f"{cpu_share:.0%} of Inspect AI's CPU a call, of at most 50%", cpu_share <= 0.5),
    ]
    return int(not all(verdicts))


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
