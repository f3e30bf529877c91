"""Moved to `kerasenti.plotting.heat_map`."""

from kerasenti.plotting.heat_map import heat_maps_html, word_table, write_heat_map

__all__ = ["heat_maps_html", "word_table", "write_heat_map"]
