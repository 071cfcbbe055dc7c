"""The replicas of A2Perf and WebShop, with the parts that only they use."""
