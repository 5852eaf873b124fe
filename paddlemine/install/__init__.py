"""Installing Paddle and the toolkits, and checking an installation with the demo and the doctor."""
