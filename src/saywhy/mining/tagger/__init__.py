"""A small neural network that tags the opinions in a sentence. scripts/reader/ distils its weights."""
