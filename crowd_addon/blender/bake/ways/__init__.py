"""Writes what moves in the set: doors, steps, cabins, lights and traffic."""
