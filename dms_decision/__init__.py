"""Measurements to judgements: zones, rules, warnings and readiness."""
