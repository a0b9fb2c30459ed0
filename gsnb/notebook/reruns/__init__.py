"""What happens to a figure when its cell is run again."""
