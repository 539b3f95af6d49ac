"""Runs the service: the only part of the command that is more than an HTTP client."""
