"""The typed form that every language lowers to."""
