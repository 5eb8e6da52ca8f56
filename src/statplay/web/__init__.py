"""The HTTP adapter: a JSON API over the services, and the pages that call it."""
