"""Runs Limno, its peers and plain Arrow side by side. docs/performance.md gives the method."""
