"""Runs jobs: in local processes, or on Celery when a broker is set."""
