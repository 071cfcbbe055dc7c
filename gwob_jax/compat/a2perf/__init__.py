"""A2Perf's WebNavigationEnv."""
