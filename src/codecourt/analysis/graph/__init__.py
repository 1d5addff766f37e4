"""The code graph: what the interpreter saw of definitions and calls, without the data."""
