"""Running a site: first start, processes, timer, health and backups."""
