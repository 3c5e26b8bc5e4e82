"""A new site and a backup get their tables at once. No migration may do more to an empty database than that does."""

import json

from tests.processes import Site

CREATE = "from partdb.operations.schema import upgrade_database; upgrade_database()\n"
DESCRIBE = """
import json
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder

found, look = {"migrations": sorted(MigrationRecorder(connection).applied_migrations())}, connection.introspection
with connection.cursor() as cursor:
    for table in look.table_names(include_views=True):
        found[f"columns of {table}"] = sorted(look.get_table_description(cursor, table))
        # Django looks up the names that it made itself, and they may stem from a column's earlier name.
        found[f"constraints of {table}"] = sorted(map(str, look.get_constraints(cursor, table).values()))
        cursor.execute(f'SELECT count(*) FROM "{table}"')
        found[f"rows of {table}"] = cursor.fetchone()
print(json.dumps(found))
"""


def test_a_new_site_has_what_the_migrations_make(empty_site, tmp_path):
    with Site(tmp_path / "migrated") as migrated:
        migrated.run("migrate", "--skip-checks")
        expected = json.loads(migrated.python(DESCRIBE))
    assert expected["rows of auth_group"] == [2]
    assert json.loads(empty_site.python(CREATE + DESCRIBE)) == expected
