"""Tables, migrations, blobs, and the transactions that apply a domain rule."""
