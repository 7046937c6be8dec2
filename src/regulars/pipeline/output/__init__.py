"""What a command leaves behind: its result, its tables and model, and the folder they go to."""
