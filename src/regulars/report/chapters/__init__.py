"""One module for each chapter of the page: a summary in, charts and tables out."""
