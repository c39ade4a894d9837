"""Stored results to tables, figures and pages."""
