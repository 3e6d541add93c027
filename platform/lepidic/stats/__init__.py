"""Tests and intervals, as plain functions on arrays."""
