"""The names of a workspace's own files and folders."""

CONFIG_FILE = "rubricsmith.toml"


STATE_FOLDER = ".rubricsmith"


RELEASES_FOLDER = "releases"


PRIVATE_FOLDER = "private"


DISMISSED_FILE = "dismissed.jsonl"


GUIDELINES_FILE = "guidelines.yaml"
