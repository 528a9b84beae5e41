"""This machine: the kernel cache, devices, threads and workers. Knows neither game."""
