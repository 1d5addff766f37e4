"""The bookshop's back end."""
