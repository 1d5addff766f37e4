"""Lowers each template language to the IR. Text is read one character a byte, so offsets are spans."""
