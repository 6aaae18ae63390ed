"""Regions, records, fields, tables and blocks, as pure functions of pages."""
