"""An abstract interpreter over the IR, with a summary for each function and shape of arguments."""
