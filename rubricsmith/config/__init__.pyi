from .presets import STARTER_TASK as STARTER_TASK
from .presets import LocalServer as LocalServer
from .presets import Preset as Preset
