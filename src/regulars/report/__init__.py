"""A summary as charts and one HTML page. Nothing is estimated here."""
