"""Statistics on score matrices. A matrix is models × items, on any one scale, with NaN for a missing score."""

from rubricsmith.stats.abilities import model_abilities
from rubricsmith.stats.agreement import krippendorff_alpha
from rubricsmith.stats.selection import item_discrimination, select_items

__all__ = ["item_discrimination", "krippendorff_alpha", "model_abilities", "select_items"]
