"""From segmented text to a segmenter's bundle."""
