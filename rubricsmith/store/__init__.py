"""The database. No other package holds SQL; they only pass a connection on."""

from sqlalchemy import Connection

__all__ = ["Connection"]
