"""PPO, imitation, curricula, checkpoints and evaluation, for any env."""
