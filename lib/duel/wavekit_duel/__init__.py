"""Calls the sides, and reports what it measured. The limits come in the request, and wavekit gives the verdicts."""
