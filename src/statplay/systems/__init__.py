"""The bundled systems, registered under the `statplay.systems` entry point like any plug-in."""
