from .backup import make_backup as make_backup
from .backup import restore as restore
from .moving import move_to_postgres as move_to_postgres
