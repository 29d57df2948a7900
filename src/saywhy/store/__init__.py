"""The model folder: what users gave in `source/`, and what a fit made of it in `derived/`."""
