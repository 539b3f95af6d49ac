"""One module a group of commands, found by `cli.catalogue`.

Each has an `app`. If that has a name, its commands go under the name; otherwise they stand at the top, under the
heading that is its help. `stoker --help` imports them all, so they import anything slow only when it is used.
"""
