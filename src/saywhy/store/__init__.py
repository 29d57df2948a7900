"""The model folder: immutable generations, and a journal of what came later."""
