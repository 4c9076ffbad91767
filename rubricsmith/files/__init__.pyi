from .catalog import Catalog as Catalog
from .outputs import Output as Output
from .yaml_files import dump_yaml as dump_yaml
from .yaml_files import parse_yaml as parse_yaml
