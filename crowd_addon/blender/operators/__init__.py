"""Buttons. Each calls one function and reports."""
