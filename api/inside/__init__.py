"""The connections that lead into a sandbox: terminals, and previews of the app server."""
