"""The doors of partdb: settings, commands, web pages, the REST API and the Python interface."""
