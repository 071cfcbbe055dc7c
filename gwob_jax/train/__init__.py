"""The policy, PPO, curricula, checkpoints and evaluation."""
