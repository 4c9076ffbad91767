from .importer import ImportReport as ImportReport
from .importer import import_instances as import_instances
from .logs import asked_in as asked_in
from .logs import questions as questions
from .logs import transcript as transcript
from .material import read_log as read_log
