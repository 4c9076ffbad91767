"""Boxes and screens that ask one thing and give the answer back."""
