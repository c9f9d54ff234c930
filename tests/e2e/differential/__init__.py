"""Compares the native engine with the real spark-submit."""
