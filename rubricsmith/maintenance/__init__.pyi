from .backup import make_backup as make_backup
from .backup import restore_backup as restore_backup
from .moving import move_to_postgres as move_to_postgres
