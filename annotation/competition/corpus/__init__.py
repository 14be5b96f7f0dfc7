"""Building a corpus from a raw collection: filtering, masking and sampling the items of a load."""
