"""Forms-v0, A2Perf's replica. Its rules are in rules.py, and they are frozen."""
