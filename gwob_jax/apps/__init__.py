"""Apps-v0: applications with records, on the engine of the sites."""
