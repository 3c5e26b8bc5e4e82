"""What a snapshot holds, how it is stored, and how its models are fitted. No Django."""
