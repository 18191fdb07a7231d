"""Tables in; figures and documents out."""
