from .presets import STARTER_TASK as STARTER_TASK
from .presets import Preset as Preset
