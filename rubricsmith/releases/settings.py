"""The `[benchmark]` table: what releases say about themselves."""

from typing import Annotated

from pydantic import AfterValidator, Field

from rubricsmith.instances import Text
from rubricsmith.languages import parse_language
from rubricsmith.records import Settings
from rubricsmith.releases.licenses import parse_license


class BenchmarkSettings(Settings):
    name: Text
    """The benchmark's name."""
    language: Annotated[str, AfterValidator(parse_language)] = "en"
    """The language of instances for which none is given."""
    description: str = ""
    """What the benchmark measures, in Markdown, for the top of its card."""
    license: Annotated[str, AfterValidator(parse_license)] | None = None
    """The SPDX licence under which releases are offered, such as `CC-BY-SA-4.0`."""
    authors: tuple[str, ...] = ()
    """The people or organisations who maintain it."""
    url: str | None = None
    """Its home page."""
    citation: str = ""
    """How to cite it, as BibTeX."""
    funding: str = ""
    """Who paid for it, for the card's disclosures."""
    access: str = ""
    """Who saw its instances before release or can see the private split, for the card's disclosures."""
    canary: Annotated[str, Field(pattern=r"^[ -_a-~]+$")] | None = None
    """The string that marks its files as unfit for training. Left out, the first release makes one."""
    private_share: float = Field(default=0, ge=0, lt=1)
    """The share of instances, among those not yet released, that is held back in the private split."""
