"""The rules, in pure JAX: state, transition, verifier, reward, observation and expert."""
