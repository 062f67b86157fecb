"""Speed against peers and baselines. Run it with `python3 run.py bench`."""
