"""Runs programs on several configurations of JVMs, in turns, and compares them."""
