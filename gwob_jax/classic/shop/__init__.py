"""Shop-v0: the shop's rules on the replicas' pages, which mark what matches."""
