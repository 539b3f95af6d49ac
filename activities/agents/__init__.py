"""The providers, one a file, and the two drivers that they share."""
