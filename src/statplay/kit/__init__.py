"""The API for implementing a system: sheets, tables, narration and the `System` base class."""
