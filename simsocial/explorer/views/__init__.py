"""The parts of the page, each as HTML from a template. All text in them is escaped."""
