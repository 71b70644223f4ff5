"""What any compiler's engines offer to the rest of arctui."""
