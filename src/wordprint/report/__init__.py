"""Views of results: pages, plots and notebook display."""
