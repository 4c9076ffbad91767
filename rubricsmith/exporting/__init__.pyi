from .exports import Format as Format
from .exports import export as export
from .hub import upload as upload
