"""Speed against two baselines. Run it with `python3 run.py bench`."""
