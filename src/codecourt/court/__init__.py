"""From testimony to verdict. Each module is one role, as plain functions from records to records."""
