"""Shop-v0. Its rules are in rules.py and verifier.py."""
