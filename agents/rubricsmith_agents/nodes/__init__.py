"""The steps of the workflow, each named by what it does."""
