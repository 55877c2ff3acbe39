"""What the processes of a site share: Redis, its keys and values, and the claim on `data_dir`."""
