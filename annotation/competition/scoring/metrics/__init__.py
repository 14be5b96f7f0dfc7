"""A scorer for each kind of target. Every metric is a function of sums over items, which makes resampling cheap."""
