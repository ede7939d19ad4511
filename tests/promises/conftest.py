from source.databases import database  # noqa: F401
