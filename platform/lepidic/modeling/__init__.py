"""Recipes, their fitting and their validation, on arrays."""
