"""What a worker does for the stages whose jobs are long."""
