"""What builds Stoker. None of it is installed."""
