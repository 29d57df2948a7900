"""From a query to a ranked list: retrieve candidates, score them in labelled parts, choose."""
