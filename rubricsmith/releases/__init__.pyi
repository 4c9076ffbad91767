from .changes import Changes as Changes
from .changes import FieldChange as FieldChange
