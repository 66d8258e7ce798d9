"""From labelled texts to a classifier's bundle."""
