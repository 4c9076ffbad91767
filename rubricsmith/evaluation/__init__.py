"""Evaluating models on a release, and checking the models and judges that do it."""
