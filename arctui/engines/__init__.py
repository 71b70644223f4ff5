"""What a compiler and its engines offer to the rest of arctui."""
