"""Sample content, and workspaces to put it in."""

import random

from rubricsmith.domain.candidates import UNCHECKED, Origin
from rubricsmith.domain.folders import CONFIG_FILE
from rubricsmith.domain.instances import Content, Instance, Rubric
from rubricsmith.store import candidates
from rubricsmith.workspace import Workspace

_WORDS = (
    "harbour lantern orchard violin glacier saddle pepper marble falcon ribbon cellar meadow anchor biscuit canyon "
    "copper dolphin engine fabric garden hammer island jacket kettle ladder mirror needle oyster pillow quarry rocket "
    "shovel timber umbrella valley wagon yogurt basket candle desert feather guitar helmet insect jungle kitten lemon "
    "magnet napkin ocean parrot rabbit sandal tunnel velvet walnut bridge carpet dragon forest goblet honey ivory"
)


def words(seed, count):
    """Text that is unlike that of any other seed."""
    return " ".join(random.Random(str(seed)).choices(_WORDS.split(), k=count))


def make_content(seed=0, **changes):
    topic = words(seed, 3)
    rubric = Rubric(
        criteria=f"Does the response put the {topic} in a workable order?",
        score1_description=f"It gives no order for the {topic}.",
        score2_description=f"It orders the {topic} but breaks most of the stated rules.",
        score3_description=f"It keeps some rules about the {topic} and forgets the deadline.",
        score4_description=f"It keeps every rule about the {topic}, with one needless trip.",
        score5_description=f"It keeps every rule about the {topic} in the fewest trips, and says why.",
    )
    fields = {
        "system_prompt": "You help people plan their day.",
        "input": f"Put these errands in order so that I am home by noon: {words(seed, 24)}.",
        "reference_answer": f"Start with the {topic}, since those shops close first, and then walk home.",
        "score_rubric": rubric,
    }
    return Content(**fields | changes)


def make_instance(index=0, *, capability="planning", task="travel_plan", language="en", **changes):
    content = make_content(f"{task}{index}", **changes)
    place = {"capability": capability, "task": task, "instance_idx": index, "language": language}
    return Instance(id=f"{capability}_{task}_{index}", **place, **dict(content))


def make_workspace(folder, toml=""):
    """A workspace whose config is a name followed by `toml`."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / CONFIG_FILE).write_text(f'[benchmark]\nname = "test-bench"\n{toml}', encoding="utf-8")
    return Workspace(folder)


def add_candidates(workspace, contents, *, capability="planning", task="travel_plan", language="en"):
    """Adds unchecked candidates and returns their ids."""
    origin = Origin(kind="imported", source="tests")
    new = [
        candidates.NewCandidate(capability, task, language, origin, content=c, assessment=UNCHECKED) for c in contents
    ]
    return workspace.database.write(lambda connection: candidates.add(connection, new))
