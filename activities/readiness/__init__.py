"""What makes a sandbox ready for work: its recipe, image, copied files, set-up and services."""
