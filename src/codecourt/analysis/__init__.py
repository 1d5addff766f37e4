"""Source files -> one IR -> flows, routes and a code graph. Start at `program.py`.

Worker processes import this package, so it imports nothing itself.
"""
