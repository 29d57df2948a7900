from saywhy.store.database import Database


class Notes(Database):
    TABLES = "CREATE TABLE IF NOT EXISTS notes (text TEXT);"


def test_a_deleted_row_leaves_the_file_at_once(tmp_path):
    notes = Notes(tmp_path / "notes.sqlite")
    with notes.writing() as db:
        db.executemany("INSERT INTO notes VALUES (?)", [["kept"], ["a note about a zyzzyva"]])
    with notes.writing() as db:
        db.execute("DELETE FROM notes WHERE text != 'kept'")
    assert (b"kept" in notes.path.read_bytes(), b"zyzzyva" in notes.path.read_bytes()) == (True, False)
