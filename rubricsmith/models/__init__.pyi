from .discovery import find_presets as find_presets
from .gateway import Gateway as Gateway
from .providers.threads import DaemonWorker as DaemonWorker
