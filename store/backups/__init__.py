"""Backups and the move to PostgreSQL: the file, and all that they do to the database."""
