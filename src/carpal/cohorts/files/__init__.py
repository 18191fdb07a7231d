"""From a file of any format to a table of named columns. Nothing here knows what a column means."""
