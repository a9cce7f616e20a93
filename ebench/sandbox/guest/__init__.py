"""What runs in the sandbox's own interpreter, on the standard library alone.

Only `confinement` keeps code in. Code can undo all the rest, which makes it feel like ordinary Python.
"""
