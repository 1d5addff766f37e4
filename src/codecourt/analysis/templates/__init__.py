"""Follows data from a call that renders a template to what the template writes into the page."""

# The language of pages reads templates' tags, and templates use the languages: those must load first.
import codecourt.analysis.languages  # noqa: F401
