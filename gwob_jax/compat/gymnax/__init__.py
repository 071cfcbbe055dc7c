"""gymnax's env class, and wrappers for learners written against it."""
