"""Bytes to Arrow tables and back. Knows no chemistry."""
