"""Options that several commands share, so that each has one name and one meaning."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

Names = Annotated[tuple[str, ...], Parameter(consume_multiple=True, show_default=False)]
Languages = Annotated[
    tuple[str, ...],
    Parameter(consume_multiple=True, show_default=False, help="Codes or names, such as ko sw, ko,sw or Korean."),
]
Sources = Annotated[tuple[Path, ...], Parameter(consume_multiple=True, show_default=False)]
Scrub = Annotated[
    bool,
    Parameter(negative="--keep-personal-data", help="Replace the personal data in logs before any call or storage."),
]
Budget = Annotated[float | None, Parameter(help="A hard cap on the run, in US dollars.")]
Exhaustive = Annotated[bool, Parameter(help="Run every gate and ask every judge, even where the decision is clear.")]
Batch = Annotated[
    bool, Parameter(help="Use the OpenAI and Anthropic batch APIs: half the price, up to a day for each step.")
]
Ray = Annotated[str | None, Parameter(help="Work on the Ray cluster at this address.")]
ReviewerName = Annotated[str | None, Parameter(help="Who decides; git's user.name by default.")]
Ids = Annotated[list[str], Parameter(help="Candidate ids or instance ids.")]
Models = Annotated[tuple[str, ...], Parameter(show_default=False)]
