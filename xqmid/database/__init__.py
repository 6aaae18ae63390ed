"""The workspace, its sources and views, and queries across them."""
