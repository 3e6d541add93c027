"""Radiomic features of a region."""
