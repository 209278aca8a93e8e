"""The durable truth, in SQL. Only `database` knows that the database is SQLite."""
