"""One report, as text, pages, charts and files for a paper."""
