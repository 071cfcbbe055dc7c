"""What every env shares: the protocol, ending, auto-reset, requirement rows, reward and words."""
