"""The Python side of dejaroc: the commands that pip installs, and the pytest plugin."""
