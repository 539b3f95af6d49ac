"""Sends messages out: to webhooks, and to people through Apprise."""
