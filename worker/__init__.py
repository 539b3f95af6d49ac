"""The Temporal worker, the reconciler and the embedded Temporal server."""
