"""The part of scoring that code does: verifiers, the sandbox and the arithmetic of scores.

Exported harnesses ship this folder as it is. So it works on plain JSON, imports its own files only by relative
names, and imports nothing else from rubricsmith.
"""
