"""Pure functions from the library's values to Rich renderables, shared by the commands and the TUI."""
