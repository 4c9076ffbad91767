"""How fast `rubricsmith review` opens and moves on with 50,000 candidates: the real command, on a pseudo-terminal.

The texts are BiGGen's and the evidence is simulated. The baseline is the least that a Textual app can do.
"""

import asyncio
import json
import os
import sqlite3
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path
from statistics import median, quantiles

import rubricsmith_agents as agents
from benchmarks.data import SHARED
from rubricsmith.domain.folders import STATE_FOLDER
from rubricsmith.domain.queue import Query
from rubricsmith.workspace import Workspace
from tests.loopback import LoopbackServer
from tests.review.terminal import REVIEW, Terminal
from tests.simulated.setup import simulated_workspace
from tests.simulated.world import World

CANDIDATES = 50_000
SIZES = ((80, 24), (200, 60))
OPENINGS, MOVES = 5, 30
OPEN_SECONDS, MOVE_MS = 2.0, 100.0
# Long enough for the queue to be polled between some of the keys, as it is while a person reads.
PAUSE = 0.15

_BARE_APP = """
from textual.app import App
from textual.widgets import Static
class Bare(App):
    presses = 0
    def compose(self):
        yield Static("frame0.")
    def on_key(self):
        self.presses += 1
        self.query_one(Static).update(f"frame{self.presses}.")
Bare().run()
"""


def build(folder):
    """One BiGGen instance in ten goes through every gate, and is then copied with its evidence."""
    instances = json.loads((SHARED / "biggen/sample_responses.json").read_text(encoding="utf-8"))
    with LoopbackServer(World(judge_noise=0.4)) as server, simulated_workspace(folder, server.url) as workspace:
        source = folder / "sample.json"
        source.write_text(json.dumps(dict(list(instances.items())[::10])), encoding="utf-8")
        workspace.import_instances(str(source), as_="candidates")
        asyncio.run(agents.recheck(workspace))
    with closing(sqlite3.connect(folder / STATE_FOLDER / "workspace.db")) as database, database:
        originals = [id for (id,) in database.execute("SELECT id FROM candidates WHERE queued ORDER BY seq")]
        (last,) = database.execute("SELECT max(seq) FROM candidates").fetchone()
        database.execute("CREATE TEMP TABLE copies (place, copy, original)")
        copies = range(last + 1, last + 1 + CANDIDATES - len(originals))
        database.executemany(
            "INSERT INTO copies VALUES (?, ?, ?)", ((n, f"x{n:06}", originals[n % len(originals)]) for n in copies)
        )
        # An original with an error would come first, and approving it asks a question.
        database.execute("UPDATE candidates SET priority = 0")
        # Scattered priorities put different texts next to each other in the queue.
        changed = {"seq": "place", "id": "copy", "candidate": "copy", "instance_id": "NULL", "instance_idx": "NULL"}
        changed["priority"] = "1000 * (status = 'ready') + place * 7919 % 1000 / 10.0"
        for table, key in (("candidates", "id"), ("revisions", "candidate"), ("evidence", "candidate")):
            values = ", ".join(changed.get(row[1], row[1]) for row in database.execute(f"PRAGMA table_info({table})"))
            database.execute(f"INSERT INTO {table} SELECT {values} FROM copies CROSS JOIN {table} ON {key} = original")


def queue_of(folder):
    with Workspace(folder) as workspace:
        return [entry.id for entry in workspace.review_session("benchmark").queue(Query(), 4 * MOVES + 1).entries]


def seconds_until(terminal, keys, text):
    started = time.perf_counter()
    terminal.type(keys)
    terminal.wait_for(text)
    return time.perf_counter() - started


def measure(command, size, first, moves):
    """`moves` gives, for each kind of move, the keys and the text that shows them to have taken effect."""
    openings, times = [], {}
    for attempt in range(OPENINGS):
        started = time.perf_counter()
        with Terminal(*command, size=size) as terminal:
            terminal.wait_for(first)
            openings.append(time.perf_counter() - started)
            for name, steps in moves.items() if attempt == OPENINGS - 1 else ():
                for preparation, keys, text in steps:
                    terminal.type(preparation)
                    terminal.idle(PAUSE * (3 if preparation else 1))
                    times.setdefault(name, []).append(1000 * seconds_until(terminal, keys, text))
    return median(openings), times


def report(label, opening, times):
    figures = [f"{name} {median(ms):.0f} ms (p90 {quantiles(ms, n=10)[-1]:.0f})" for name, ms in times.items()]
    print(f"{label:<22} opens in {opening:.2f} s; {'; '.join(figures)}", flush=True)
    return opening < OPEN_SECONDS and all(quantiles(ms, n=10)[-1] < MOVE_MS for ms in times.values())


def run(folder):
    # An installed copy has its bytecode cached; the first of the openings writes it here.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    os.environ.setdefault("PYTHONPYCACHEPREFIX", str(folder / "bytecode"))
    build(folder)
    presses = {"key": [("", "j", f"frame{n}.") for n in range(1, MOVES + 1)]}
    report("bare Textual app", *measure((sys.executable, "-c", _BARE_APP), SIZES[1], "frame0.", presses))
    command, met = (*REVIEW, "-C", folder, "--reviewer", "benchmark"), True
    for size in SIZES:
        first, *rest = queue_of(folder)
        keys = {"approve": ("", "a"), "reject": ("rWrong", "\r"), "skip": ("", "s"), "next": ("", "j")}
        moves = {name: [(*keys[name], rest.pop(0)) for _ in range(MOVES)] for name in keys}
        met &= report(f"review at {size[0]}×{size[1]}", *measure(command, size, first, moves))
    with Terminal(*command, size=SIZES[1]) as terminal:
        terminal.wait_for(queue_of(folder)[0])
        search = seconds_until(terminal, "/travel\r", "esc clears the filter")
        print(f"search {search:.1f} s; dashboard {seconds_until(terminal, 'd', 'FUNNEL'):.1f} s")
    return met


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(0 if run(Path(scratch)) else 1)
