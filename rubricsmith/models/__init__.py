"""One interface to every model provider, and the gateway that each call passes."""
