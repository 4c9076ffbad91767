"""How a drafter is prompted: in whole parts if it is capable, and by example if it is small."""
