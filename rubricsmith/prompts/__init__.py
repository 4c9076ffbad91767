"""Renders the prompt templates."""
