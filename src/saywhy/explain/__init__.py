"""Reasons, quotes and profiles: the only package with sentences for visitors."""
