from .gateway import Gateway as Gateway
from .providers.threads import DaemonWorker as DaemonWorker
