"""Pictures and pages: SVG for graphs and charts, and the HTML report."""
