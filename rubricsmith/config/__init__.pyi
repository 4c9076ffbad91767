from .presets import STARTER_TASK as STARTER_TASK
from .presets import Preset as Preset
from .presets import LocalServer as LocalServer
