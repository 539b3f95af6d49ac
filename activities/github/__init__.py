"""Pull requests on GitHub: opening them, and following what becomes of them."""
