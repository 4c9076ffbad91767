"""Model-written instances that are short enough for the embedded models, some with answers of known quality."""

from collections import Counter
from pathlib import Path

import yaml

from rubricsmith.domain.instances import ChecklistItem, Instance, Rubric

EMBEDDED_CONFIG = """
[models.small]
provider = "embedded"
model = "HuggingFaceTB/SmolLM2-135M-Instruct"
quantization = "Q8_0"
max_tokens = 48

[models.medium]
provider = "embedded"
model = "HuggingFaceTB/SmolLM2-360M-Instruct"
quantization = "Q8_0"
max_tokens = 48

[models.large]
provider = "embedded"
model = "HuggingFaceTB/SmolLM2-1.7B-Instruct"
quantization = "Q4K"
max_tokens = 48
judge_style = "checklist"

[roles]
judges = ["large"]
"""


def short_instances() -> list[tuple[Instance, dict[str, str]]]:
    """Each instance with its `good`, `partial` and `bad` answers, if it has them."""
    counts: Counter[str] = Counter()
    instances = []
    for entry in yaml.safe_load(Path(__file__).with_suffix(".yaml").read_text(encoding="utf-8")):
        capability, (first, second) = entry["capability"], entry["must"]
        instance = Instance(
            id=f"{capability}_short_{counts[capability]}",
            capability=capability,
            task="short",
            instance_idx=counts[capability],
            input=entry["input"],
            reference_answer=entry["reference_answer"],
            score_rubric=Rubric(
                criteria=f"Does the response {first}, and does it {second}?",
                score1_description="It does neither.",
                score2_description="It comes close to one of the two.",
                score3_description="It does one of the two.",
                score4_description="It does one and comes close to the other.",
                score5_description="It does both.",
            ),
            checklist=tuple(ChecklistItem(question=f"Does the response {need}?") for need in (first, second)),
        )
        counts[capability] += 1
        instances.append((instance, entry.get("answers", {})))
    return instances
