"""Follows data from a call that renders a template to what the template writes into the page."""
