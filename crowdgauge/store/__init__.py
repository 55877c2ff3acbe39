"""What outlives a worker: Redis, and the alerts that have yet to reach it."""
