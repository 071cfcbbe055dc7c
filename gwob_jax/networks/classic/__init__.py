"""The networks of the replicas."""
