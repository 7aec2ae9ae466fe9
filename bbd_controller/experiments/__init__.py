"""One package for each experiment. Its `experiment` module holds an `EXPERIMENT`."""

EXPERIMENTS = {
    "phonotaxis": "Four coupled oscillators steer a wheeled robot to a beacon (Aguilera 2011).",
}
