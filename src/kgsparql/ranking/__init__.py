"""Training, ranking and explaining: a graph and a method put together."""
