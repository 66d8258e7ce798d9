"""The segmenter's sections: a module each, whose `report` returns Markdown."""
