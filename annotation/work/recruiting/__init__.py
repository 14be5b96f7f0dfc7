"""Bringing people in, checking their work and looking after them."""
