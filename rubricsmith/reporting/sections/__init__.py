"""Reports and analyses, laid out for people."""
