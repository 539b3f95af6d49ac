from types import SimpleNamespace

# A progress bar that shows nothing.
UNSEEN = SimpleNamespace(begin=lambda *_: None, advance=lambda _: None)
