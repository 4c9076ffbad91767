"""Simulated models for the loopback server. They test the workflow's logic and say nothing about any real model."""
