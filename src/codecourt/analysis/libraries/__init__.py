"""What libraries do, as rows of data: a folder for each language, a file for each family."""
