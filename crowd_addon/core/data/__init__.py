"""What goes in, what is kept while it runs, and what comes out."""
