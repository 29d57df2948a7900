import polars as pl


def everything_in(folder):
    """Every byte of a folder in lower case, with its Parquet files decompressed as well."""
    paths = [path for path in folder.rglob("*") if path.is_file()]
    tables = [pl.read_parquet(path).write_ndjson().encode() for path in paths if path.suffix == ".parquet"]
    return b"".join([*tables, *(path.read_bytes() for path in paths)]).lower()
