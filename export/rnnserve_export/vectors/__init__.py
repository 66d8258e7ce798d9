"""From raw text to a folder of character vectors."""
