"""Installing Paddle and the toolkits, and checking an installation."""
