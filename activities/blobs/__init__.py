"""With a bucket, the home's checkpoints and attachments are caches of it."""
