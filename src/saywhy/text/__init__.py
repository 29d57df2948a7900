"""Text as integer arrays: words, sentences and parts of speech."""
