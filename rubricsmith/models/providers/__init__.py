"""The five providers. Each turns a call into a reply, or into one of the failures."""
