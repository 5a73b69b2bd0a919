"""The parts of sabotage.py."""
