from .importer import ImportReport as ImportReport
from .importer import import_instances as import_instances
