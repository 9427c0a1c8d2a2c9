"""Pictures of graphs, and charts, as SVG."""
