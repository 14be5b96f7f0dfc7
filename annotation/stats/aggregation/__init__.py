"""Gold labels from models of the annotators. Inputs have one entry per answer, numbered densely from 0."""
